// Runs CUDA kernels on the CPU. Each thread of a block is a coroutine that runs alone from one
// barrier to the next, first to last in even blocks and last to first in odd ones, so that code
// which lacks a barrier reads stale values in one order or the other.

#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>
#include <ucontext.h>

#define __global__
#define __device__ static
#define __forceinline__ inline
#define __shared__
#define __syncthreads() barrier(__LINE__)
#define __syncwarp() barrier(__LINE__)
#define __shfl_xor_sync(mask, value, offset) exchange(value, offset, __LINE__)

enum { SUCCESS, BARRIERS_DIVERGED, WROTE_PAST_SHARED_MEMORY };
const int MAX_THREADS = 1024, STACK_BYTES = 1 << 16, END_OF_BLOCK = -1, CANARY_BYTE = 0xA5;

static struct { unsigned x; } threadIdx, blockIdx, blockDim;
unsigned long long shared[8192];
static jmp_buf scheduler, paused[MAX_THREADS];
static int waiting_at[MAX_THREADS];
static void (*kernel)(void*);
static void* kernel_arguments;

static void __attribute__((noinline)) barrier(int line) {
  waiting_at[threadIdx.x] = line;
  if (!_setjmp(paused[threadIdx.x])) _longjmp(scheduler, 1);
}

template <typename T> T exchange(T value, int offset, int line) {
  static T lane_values[MAX_THREADS];
  lane_values[threadIdx.x] = value;
  barrier(line);
  value = lane_values[threadIdx.x ^ offset];
  barrier(line);
  return value;
}

template <typename T> void atomicAdd(T* total, T amount) { *total += amount; }

static unsigned long long __umul64hi(unsigned long long a, unsigned long long b) {
  return (unsigned __int128)a * b >> 64;
}

static unsigned __float_as_uint(float value) {
  unsigned bits;
  memcpy(&bits, &value, sizeof bits);
  return bits;
}

static void thread_body() {
  for (;;) {
    barrier(END_OF_BLOCK);
    kernel(kernel_arguments);
  }
}

static void __attribute__((noinline)) resume(unsigned thread) {
  static bool started[MAX_THREADS];
  static ucontext_t context;
  threadIdx.x = thread;
  if (!started[thread] && !_setjmp(scheduler)) {
    started[thread] = true;
    getcontext(&context);
    context.uc_stack = {malloc(STACK_BYTES), 0, STACK_BYTES};
    makecontext(&context, thread_body, 0);
    setcontext(&context);
  }
  if (!_setjmp(scheduler)) _longjmp(paused[threadIdx.x], 1);
}

template <typename Call> int run(long long blocks, long long threads, long long bytes, Call call) {
  kernel = [](void* arguments) { (*(Call*)arguments)(); };
  kernel_arguments = &call;
  blockDim.x = threads;
  for (blockIdx.x = 0; blockIdx.x < blocks; blockIdx.x++) {
    memset(shared, CANARY_BYTE, bytes + 4096);
    do {
      for (int k = 0; k < threads; k++) resume(blockIdx.x % 2 ? threads - 1 - k : k);
      for (int thread = 0; thread < threads; thread++)
        if (waiting_at[thread] != waiting_at[0]) return BARRIERS_DIVERGED;
    } while (waiting_at[0] != END_OF_BLOCK);
    for (int byte = bytes; byte < bytes + 4096; byte++)
      if (((unsigned char*)shared)[byte] != CANARY_BYTE) return WROTE_PAST_SHARED_MEMORY;
  }
  return SUCCESS;
}
