"""Networks: how they grow, how sure their statistics are, and which variables they link."""
