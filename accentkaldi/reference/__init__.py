"""The method, with no run directory in it. Start reading at `reference.py`."""
