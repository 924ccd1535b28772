"""Measure how far apart speakers and accents are."""

__version__ = "0.1.0"
