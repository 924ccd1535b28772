"""The sentences of the page, each of which follows from the numbers."""
