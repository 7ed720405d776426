"""The IILasso lab."""
