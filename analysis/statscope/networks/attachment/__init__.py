"""How the chance of gaining an edge depends on degree."""
