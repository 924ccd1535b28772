"""Users' files in; one validated corpus and a Kaldi data directory out."""
