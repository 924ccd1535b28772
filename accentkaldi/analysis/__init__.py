"""Clustering, maps, prediction, tests of significance and evaluation, on arrays."""
