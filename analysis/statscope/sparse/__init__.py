"""Sparse regression: IILasso and its comparators, on one solver."""
