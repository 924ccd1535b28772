"""Clustering, scaling, tests of significance and confounds, on arrays."""
