"""Helpers that several labs use."""
