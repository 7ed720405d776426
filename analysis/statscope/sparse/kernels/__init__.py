"""The compiled solver.

At each λ it runs coordinate descent on a small working set of columns (`fitting`, `descent`),
screens all the others for violators of stationarity (`screening`, `similarity_screening`), and
repeats until there are none (`path`).

Columns have unit norm and include the square roots of the weights, so a dot product is a
correlation or a gradient. No kernel allocates: `workspace.py` allocates their arrays, and
`pointers` passes them between kernels.
"""
