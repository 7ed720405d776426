"""Evaluating a score: ROC curves, and the classical baselines."""
