"""Simulations with a known answer, and the paradox that they show."""
