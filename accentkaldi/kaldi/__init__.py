"""The only code that imports kalpy."""
