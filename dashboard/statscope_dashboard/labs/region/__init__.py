"""The region lab."""
