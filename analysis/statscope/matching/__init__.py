"""Matching correlation analysis: one space for several kinds of data."""
