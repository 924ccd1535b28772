"""Transcripts as people save them: with times, tiers and labels, in IPA, or by a recogniser."""
