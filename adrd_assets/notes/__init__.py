"""From clinical notes to vectors that can be clustered, and from clusters back to words."""
