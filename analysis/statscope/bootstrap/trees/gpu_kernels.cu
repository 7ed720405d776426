// The GPU form of `compute_max_differences` in counting.py. One block is one replicate.

extern "C" __global__ void compute_max_differences(double* maxima, const double* totals,
                                                   const double* precisions, i64 n_trees) {
  maxima += blockIdx.x * n_trees;
  totals += blockIdx.x * n_trees;
  for (i64 tree = threadIdx.x; tree < n_trees; tree += blockDim.x) {
    double maximum = LOWEST, total = totals[tree];
    for (i64 other = 0; other < n_trees; other++) {
      double difference = (totals[other] - total) * precisions[other * n_trees + tree];
      if (other != tree && difference > maximum) maximum = difference;
    }
    maxima[tree] = maximum;
  }
}
