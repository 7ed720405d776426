"""The attachment lab."""
