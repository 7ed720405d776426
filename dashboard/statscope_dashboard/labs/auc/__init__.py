"""The generalized AUC lab."""
