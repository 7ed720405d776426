"""The estimating equation of Ma and Zhu."""
