"""The commands. Each takes what `cli` has parsed, as keywords."""
