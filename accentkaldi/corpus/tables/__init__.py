"""Users' tables: of speakers, and of clips."""
