"""One module for each command. Its `main` takes what `cli` has parsed, as keywords."""
