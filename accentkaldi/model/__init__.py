"""The accent model. docs/model.md has its equations, and `accent_model.py` is the place to start.

tokens/ -> axes, contexts, residuals -> factors -> back_end (plda) -> groups
                                    |-> pitch, speakers -> distance
                                    '-> standard -> strength

An extractor (extractors/) is all of that with no speaker in it. A reference (reference/) is an
extractor, adapted to a corpus, and that corpus's speakers. storage/ writes and reads both.
"""
