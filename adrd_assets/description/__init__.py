"""What sets clusters apart, for any view and method: enrichment, traits, concordance, names and maps."""
