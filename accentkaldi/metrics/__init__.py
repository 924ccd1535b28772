"""Arrays in, arrays out: divergences, cross entropy, structures, transcript distance."""
