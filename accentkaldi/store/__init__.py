"""The run directory: every path in it, its record and stamps, its readers and its migrations."""
