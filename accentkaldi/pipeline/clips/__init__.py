"""Work on the users' own recordings, in jobs. Each result is kept in a `ClipCache`."""
