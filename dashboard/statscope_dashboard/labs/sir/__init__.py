"""The dimension reduction lab."""
