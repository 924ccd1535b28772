"""What is said: words, their pronunciations, and the passage that everyone may read."""
