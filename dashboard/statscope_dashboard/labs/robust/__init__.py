"""The robust lab."""
