"""Directions from the moments of X within slices of y: SIR, SAVE, pHd, directional regression."""
