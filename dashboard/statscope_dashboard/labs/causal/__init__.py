"""The causal lab."""
