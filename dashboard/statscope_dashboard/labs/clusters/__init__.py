"""The cluster lab."""
