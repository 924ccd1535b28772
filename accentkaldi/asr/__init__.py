"""What a speech recognition lab asks for: word errors by accent, and subsets of its data."""
