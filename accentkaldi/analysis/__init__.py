"""Clustering, maps, prediction, identification and evaluation, on arrays."""
