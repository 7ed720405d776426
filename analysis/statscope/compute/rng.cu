// The random streams of rng.py, bit for bit.

typedef long long i64;
typedef unsigned long long u64;
typedef unsigned int u32;

extern __shared__ u64 shared[];

__device__ u64 draw_word(u64 stream, u64 position) {
  u64 z = stream + (position + 1) * 0x9E3779B97F4A7C15ULL;
  z = (z ^ (z >> 30)) * 0xBF58476D1CE4E5B9ULL;
  z = (z ^ (z >> 27)) * 0x94D049BB133111EBULL;
  return z ^ (z >> 31);
}

__device__ u64 seed_stream(u64 seed, u64 size, u64 index, u64 purpose) {
  return draw_word(draw_word(draw_word(draw_word(seed, 0), size), index), purpose);
}

__device__ u32 reduce_to_range(u64 random, u32 bound) { return __umul64hi(random, bound); }

// One block per replicate. Unless `in_shared`, `counts` must be zero-initialised.
template <typename Real>
__device__ void draw_counts(Real* counts, const int* slot_of_row, i64 n_rows, i64 n_slots,
                            bool in_shared, i64 seed, i64 size, i64 first) {
  u64 stream = seed_stream(seed, size, first + blockIdx.x, PURPOSE_ROWS);
  u32* shared_counts = (u32*)shared;
  int n_shared = in_shared ? n_slots : 0;
  counts += blockIdx.x * n_slots;
  for (int slot = threadIdx.x; slot < n_shared; slot += blockDim.x) shared_counts[slot] = 0;
  __syncthreads();
  for (i64 position = threadIdx.x; position < size; position += blockDim.x) {
    int slot = slot_of_row[reduce_to_range(draw_word(stream, position), n_rows)];
    if (in_shared) atomicAdd(&shared_counts[slot], 1u);
    else atomicAdd(&counts[slot], (Real)1);
  }
  __syncthreads();
  for (int slot = threadIdx.x; slot < n_shared; slot += blockDim.x)
    counts[slot] = shared_counts[slot];
}

extern "C" __global__ void draw_float32(float* counts, const int* slot_of_row, i64 n_rows,
                                        i64 n_slots, i64 in_shared, i64 seed, i64 size, i64 first) {
  draw_counts(counts, slot_of_row, n_rows, n_slots, in_shared, seed, size, first);
}

extern "C" __global__ void draw_float64(double* counts, const int* slot_of_row, i64 n_rows,
                                        i64 n_slots, i64 in_shared, i64 seed, i64 size, i64 first) {
  draw_counts(counts, slot_of_row, n_rows, n_slots, in_shared, seed, size, first);
}
