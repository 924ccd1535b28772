"""Find or install an environment with Kaldi, and hand commands over to it.

This runs before anything is installed, so it needs only the standard library.
"""
