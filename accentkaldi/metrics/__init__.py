"""The mathematics of the two papers, on arrays. cross_entropy/ and structures/ apply it."""
