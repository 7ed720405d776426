"""Causal order from non-Gaussian errors: LiNGAM, its variants, and p-values for what it finds."""
