"""Clustering methods. Each takes `Points` and the values of k to try, and returns a `Clustering`."""
