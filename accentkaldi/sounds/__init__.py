"""How speakers say their sounds: vowels, and the variants that are heard for a phone."""
