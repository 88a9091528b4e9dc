"""What the text methods share: sections, sentences, and classifiers with their training."""
