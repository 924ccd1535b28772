"""The extractors that ship with the package, and how one names the accent of any speech."""
