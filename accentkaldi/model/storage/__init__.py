"""How extractors and references are written, read, and brought from earlier formats."""
