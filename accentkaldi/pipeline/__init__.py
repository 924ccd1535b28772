"""Stages, what each depends on, and job launching."""
