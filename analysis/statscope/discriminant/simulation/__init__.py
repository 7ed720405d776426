"""Simulated markers, and the spread of the estimated directions."""
