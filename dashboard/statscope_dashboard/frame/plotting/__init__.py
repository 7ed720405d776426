"""Figures as marks, and their rendering in the browser."""
