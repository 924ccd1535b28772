"""Accent identification with no text and no Kaldi: `identify`, `similarity` and `Identifier`.

`identifier.py` is the front door. `hearing.py` has the method, as a few `steps.py` on clips, which
`work.py` does in this process and `jobs.py` in jobs, whose results `saved.py` keeps. A corpus
comes in by `listing.py`, and a caller's arrays by `audio.py`. `tables.py` and `error_rates.py` make
the results.
"""
