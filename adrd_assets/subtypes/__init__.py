"""Clustering, and the evidence on whether clusters are real."""
