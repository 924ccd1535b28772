"""Launching work, on this machine or on a cluster."""
