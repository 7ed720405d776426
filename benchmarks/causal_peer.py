"""Fit the tables in an .npz file with the `lingam` package, in an environment of its own.

Prints a line of JSON for each: the CPU time of a fit, its order and its coefficients.
"""

import json
import sys
import time

import lingam
import numpy as np

for X in np.load(sys.argv[1]).values():
    times = []
    while len(times) < 2 or (sum(times) < 0.5 and len(times) < 5):
        started = time.process_time()
        model = lingam.DirectLiNGAM().fit(X)
        times.append(time.process_time() - started)
    order = [int(k) for k in model.causal_order_]
    print(json.dumps([min(times), order, model.adjacency_matrix_.tolist()]))
