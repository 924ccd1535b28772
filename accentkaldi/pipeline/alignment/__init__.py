"""What helps the aligner: others' times, a seed, and the speech model's phones."""
