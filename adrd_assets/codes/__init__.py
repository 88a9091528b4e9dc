"""From diagnosis histories to vectors."""
