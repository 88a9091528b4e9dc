"""What became of each cluster's patients after the landmark."""
