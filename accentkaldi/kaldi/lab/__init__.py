"""GMM systems that a lab trained with Kaldi's own recipes."""
