"""Hierarchical clustering with multiscale bootstrap support for every cluster."""
