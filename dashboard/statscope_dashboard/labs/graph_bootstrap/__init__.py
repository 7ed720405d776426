"""The graph bootstrap lab."""
