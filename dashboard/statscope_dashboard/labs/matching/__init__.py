"""The matching lab."""
