"""Placing patients in existing clusters without a refit: at a landmark, in a test set, or at another hospital."""
