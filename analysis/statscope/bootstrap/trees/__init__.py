"""Tests of phylogenetic trees, from per-site log-likelihoods."""
