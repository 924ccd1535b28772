"""Recordings to samples: decoding, level, band, pauses, and the cache of work on a clip."""
