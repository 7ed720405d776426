// The GPU forms of distance_kernels.py and linkage_kernels.py. One block is one replicate.
// Distances are float32, condensed as in SciPy.

// ---- Distances ----

__device__ double cosine_to_distance(int kind, double cosine) {
  return 1 - (kind == ABSCOR ? fabs(cosine) : cosine);
}

// A correlation distance from the rows themselves, for a pair whose moments have cancelled.
__device__ double compute_two_pass_distance(int kind, const double* values, const double* counts,
                                            i64 n, i64 p, int i, int j) {
  double used = 0, x_mean = 0, y_mean = 0, xx = 0, yy = 0, xy = 0;
  for (i64 row = 0; row < n && kind != UNCENTERED; row++) {
    double x = values[row * p + i], y = values[row * p + j], count = counts[row];
    if (count == 0 || x != x || y != y) continue;
    used += count;
    x_mean += (x - x_mean) * (count / used);
    y_mean += (y - y_mean) * (count / used);
  }
  for (i64 row = 0; row < n; row++) {
    double dx = values[row * p + i] - x_mean, dy = values[row * p + j] - y_mean;
    double count = counts[row];
    if (count == 0 || dx != dx || dy != dy) continue;
    xx += count * dx * dx;
    yy += count * dy * dy;
    xy += count * dx * dy;
  }
  double distance = cosine_to_distance(kind, xy / (sqrt(xx) * sqrt(yy)));
  return distance < ZERO_CORRELATION_DISTANCE ? 0 : distance;
}

// Fills in pairs `start` to `start + width`, from the sums that `_compute_pair_terms` lays out.
extern "C" __global__ void compute_pair_distances(
    float* distances, const double* pair_sums, const double* column_sums, const double* values,
    const double* counts, const int* left, const int* right, i64 n, i64 p, i64 start, i64 width,
    i64 n_terms, i64 kind, i64 squared, i64 size) {
  i64 replicate = blockIdx.x;
  distances += replicate * (p * (p - 1) / 2);
  for (i64 k = threadIdx.x; k < width; k += blockDim.x) {
    const double* sums = pair_sums + replicate * n_terms * width + k;
    bool has_missing = n_terms > 1;
    double used = has_missing ? sums[width] : (double)size, distance;
    if (kind == EUCLIDEAN) {
      distance = sqrt(sums[0] * size / used);
    } else {
      int i = left[start + k], j = right[start + k];
      double x, y, x_squares, y_squares;
      if (has_missing) {
        x = sums[2 * width], y = sums[3 * width];
        x_squares = sums[4 * width], y_squares = sums[5 * width];
      } else {
        const double* totals = column_sums + replicate * 2 * p;
        x = totals[i], y = totals[j], x_squares = totals[p + i], y_squares = totals[p + j];
      }
      double inverse_count = kind == UNCENTERED ? 0 : 1 / used;
      double xx = x_squares - x * x * inverse_count, yy = y_squares - y * y * inverse_count;
      distance = cosine_to_distance(kind, (sums[0] - x * y * inverse_count) / sqrt(xx * yy));
      if (!(xx > CANCELLATION_TOLERANCE * x_squares && yy > CANCELLATION_TOLERANCE * y_squares &&
            distance > CANCELLATION_TOLERANCE))
        distance = compute_two_pass_distance(kind, values, counts + replicate * n, n, p, i, j);
    }
    distances[start + k] = (float)fabs(squared ? distance * distance : distance);
  }
}

// ---- Linkage ----
// The CPU's algorithm step for step, so that ties break the same way. A warp shares each scan.

const u32 INACTIVE = 0xFFFFFFFFu, INFINITE_BITS = 0x7F800000u, SLOT_MASK = (1u << SLOT_BITS) - 1;
const u64 NO_CANDIDATE = 0xFFFFFFFFFFFFFFFFULL;

__device__ int condensed_index(int a, int b, int p) {
  int low = a < b ? a : b, high = a < b ? b : a;
  return low * (2 * p - low - 3) / 2 + high - 1;
}

__device__ u64 min_u64(u64 a, u64 b) { return a < b ? a : b; }

__device__ u64 reduce_warp_min(u64 value) {
  for (int offset = WARP / 2; offset > 0; offset /= 2)
    value = min_u64(value, __shfl_xor_sync(0xFFFFFFFFu, value, offset));
  return value;
}

// Sorts by (distance, random rank); the low bits hold the slot.
__device__ u64 pack_candidate(float distance, u32 tag) {
  return (u64)__float_as_uint(distance) << 32 | tag;
}

// The nearest to `slot` among slots first, first + step, ...
__device__ __forceinline__ u64 find_nearest(const float* work, const u32* tags, int p, int slot,
                                            int first, int step) {
  u64 minimum = NO_CANDIDATE;
  for (int other = first; other < p; other += step)
    if (other != slot && tags[other] != INACTIVE)
      minimum =
          min_u64(minimum, pack_candidate(work[condensed_index(slot, other, p)], tags[other]));
  return minimum;
}

// The Lance-Williams update: x and y lead from clusters of sizes a and b to one of size c.
__device__ float merge_distances(int method, float x, float y, float between, float a, float b,
                                 float c) {
  if (method == SINGLE) return x < y ? x : y;
  if (method == COMPLETE) return x > y ? x : y;
  if (method == WARD)
    return between + ((a + c) * (x - between) + (b + c) * (y - between)) / (a + b + c);
  float weight = method == AVERAGE || method == CENTROID ? b / (a + b) : 0.5f;
  float correction = method >= CENTROID ? weight * (1.0f - weight) * between : 0.0f;
  return x + weight * (y - x) - correction;
}

struct Slots {  // SLOT_BYTES a slot, at the start of shared memory
  u64 *nearest, *keys;
  u32* tags;
  float* sizes;
};

// Each inactive slot keeps the key of the cluster formed by the merge that removed it.
__device__ __forceinline__ void agglomerate(float* work, Slots slots, int p, int method) {
  int lane = threadIdx.x;
  for (int slot = lane; slot < p; slot += WARP)
    slots.nearest[slot] = find_nearest(work, slots.tags, p, slot, 0, 1);
  __syncwarp();
  for (int merges = 0; merges < p - 1;) {
    u64 minimum = NO_CANDIDATE;
    for (int slot = lane; slot < p; slot += WARP)
      if (slots.tags[slot] != INACTIVE)
        minimum = min_u64(minimum, slots.nearest[slot] >> 32 << 32 | slots.tags[slot]);
    int kept = reduce_warp_min(minimum) & SLOT_MASK;
    int removed = slots.nearest[kept] & SLOT_MASK;
    float between = work[condensed_index(kept, removed, p)];
    float a = slots.sizes[kept], b = slots.sizes[removed];
    bool up_to_date =
        slots.tags[removed] != INACTIVE && __float_as_uint(between) == slots.nearest[kept] >> 32;
    if (up_to_date) {
      minimum = NO_CANDIDATE;
      for (int other = lane; other < p; other += WARP) {
        if (other == kept || other == removed || slots.tags[other] == INACTIVE) continue;
        float &x = work[condensed_index(kept, other, p)];
        float y = work[condensed_index(removed, other, p)];
        x = fabsf(merge_distances(method, x, y, between, a, b, slots.sizes[other]));
        minimum = min_u64(minimum, pack_candidate(x, slots.tags[other]));
      }
    } else {
      minimum = find_nearest(work, slots.tags, p, kept, lane, WARP);
    }
    minimum = reduce_warp_min(minimum);
    __syncwarp();
    if (lane == 0) slots.nearest[kept] = minimum;
    if (lane == 0 && up_to_date) {
      slots.tags[removed] = INACTIVE;
      slots.sizes[kept] = a + b;
      slots.keys[kept] ^= slots.keys[removed];
      slots.keys[removed] = slots.keys[kept];
    }
    __syncwarp();
    merges += up_to_date;
  }
}

// `draw_order`'s shuffle. The lanes draw together, and one of them swaps.
__device__ void draw_tags(Slots slots, int p, u64 stream) {
  for (int slot = threadIdx.x; slot < p; slot += WARP)
    slots.nearest[slot] = reduce_to_range(draw_word(stream, slot), slot + 1);
  __syncwarp();
  for (int slot = 0; slot < p && threadIdx.x == 0; slot++) {
    slots.tags[slot] = slots.tags[slots.nearest[slot]];
    slots.tags[slots.nearest[slot]] = slot;
  }
  __syncwarp();
  for (int slot = threadIdx.x; slot < p; slot += WARP)
    slots.tags[slot] = slots.tags[slot] << SLOT_BITS | slot;
  __syncwarp();
}

// One warp per block. A replicate with an undefined distance adds nothing, not even to the root.
extern "C" __global__ void count_clusters(
    u64* hits, float* distances, const u64* leaf_keys, const u64* sorted_keys,
    const i64* sorted_clusters, i64 p, i64 method, i64 in_shared, i64 seed, i64 size, i64 first) {
  Slots slots = {shared, shared + p, (u32*)(shared + 2 * p), (float*)(shared + 2 * p) + p};
  float* copy = slots.sizes + p;
  i64 n_pairs = p * (p - 1) / 2;
  distances += blockIdx.x * n_pairs;
  bool defined = true;
  for (int k = threadIdx.x; k < n_pairs; k += WARP) {
    float distance = distances[k];
    defined &= __float_as_uint(distance) < INFINITE_BITS;
    if (in_shared) copy[k] = distance;
  }
  if (!reduce_warp_min(defined)) return;
  for (int slot = threadIdx.x; slot < p; slot += WARP)
    slots.keys[slot] = leaf_keys[slot], slots.sizes[slot] = 1;
  draw_tags(slots, p, seed_stream(seed, size, first + blockIdx.x, PURPOSE_LEAF_ORDER));

  // Two calls, so that the compiler knows which memory each one reads.
  if (in_shared) agglomerate(copy, slots, p, method);
  else agglomerate(distances, slots, p, method);

  for (int slot = threadIdx.x; slot < p; slot += WARP) {
    if (slots.tags[slot] != INACTIVE) continue;
    int low = 0;
    for (int span = p - 1; span > 1; span -= span / 2)
      if (sorted_keys[low + span / 2] <= slots.keys[slot]) low += span / 2;
    if (sorted_keys[low] == slots.keys[slot]) atomicAdd(&hits[sorted_clusters[low]], 1ULL);
  }
}
