"""Argument parsing, and the way into an environment that has Kaldi."""
