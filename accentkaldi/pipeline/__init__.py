"""The stages of `run` and `place`, what each depends on, and the runner."""
