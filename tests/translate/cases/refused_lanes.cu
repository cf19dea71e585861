#include <cuda/atomic>
#include <cuda/barrier>
#include <cooperative_groups.h>
__global__ void locks(int *mutex, int *table, cuda::atomic<int> *flag, int key) {
    int old, *slot = table;
    do { old = atomicCAS(mutex, 0, 1); } while (old);
    for (; atomicExch(mutex, 1);) {}
    while (flag->exchange(1)) {}
    do { old = atomicCAS(slot, 0, key); slot++; } while (old);
    while (atomicCAS(table + old, 0, key)) old = (old + 1) % 64;
    __shared__ cuda::barrier<cuda::thread_scope_block> barrier;
}
__global__ void branches(int *p, int warp) {
    int lane = threadIdx.x % 32;
    if (lane < 16) *p = __shfl_xor_sync(0xffffffff, 1, 16); else *p = __shfl_xor_sync(0xffffffff, 2, 16);
    if (threadIdx.x & 1) { p[1] = 1; __syncwarp(); } else { __syncwarp(); p[2] = p[1]; }
    if (lane < 16) *p = __ballot_sync(0xffff, 1); else *p = __ballot_sync(0xffff0000, 2);
    if (warp == 0) *p = __shfl_sync(~0u, 1, 0); else *p = __shfl_sync(~0u, 2, 0);
    if (threadIdx.x < 32) __syncwarp(); else __syncwarp();
    cudaMemsetAsync(p, 0, 4);
#if __CUDA_ARCH__ >= 900
    *p = 0;
#endif
}
bool has_clusters(const cudaDeviceProp &device) { return device.major >= 9; }
__global__ void by_warps(int *mutex, int lane) {
    if (threadIdx.x % 32 == 0) while (atomicCAS(mutex, 0, 1)) {}
    if (lane == 0 && threadIdx.y == 0) { if (threadIdx.x == 0) { do { lane = atomicExch(mutex, 1); } while (lane); } }
    for (int busy = 1; busy; lane++) busy = 0;
    while (mutex) {
        if (lane == 1) mutex[1] = atomicOr(mutex, 1) & 1;
        mutex += __shfl_sync(~0u, lane, 1);
    }
}
__global__ void conditions(int *m, int planes, int tid, bool skip) {
    if (!skip) { while (atomicCAS(m, 0, 1)) {} }
    if (tid % 2 == 0) while (atomicExch(m, 1)) {}
    while (atomicOr(m, 0) == 0) {}
    while (atomicCAS(m, 0, 0) != planes) {}
    if (blockIdx.x < planes) __syncwarp(); else __syncwarp();
    if (tid >> 5 == 0) __syncwarp(); else __syncwarp();
}
__global__ void chosen(unsigned *p) {
    int found_lane = __ffs(__ballot_sync(~0u, p[threadIdx.x] == 7)) - 1, far_lane = threadIdx.x - __ffs(*p);
    if (found_lane < 0) *p = __shfl_sync(~0u, 1, 31); else *p = __shfl_sync(~0u, 2, found_lane);
    int near_lane = __ffs(*p) + threadIdx.x;
    if (near_lane < 9) *p = __shfl_sync(~0u, 1, 31); else *p = __shfl_sync(~0u, 2, 0);
}
__global__ void flags(volatile int *global, int i) {
    __shared__ volatile int ready, table[8];
    __shared__ int count;
    while (!ready);
    do { __nanosleep(9); } while (table[i] == 0);
    while (atomicAdd(&count, 0) < 4) {}
    while (!*global) {}
    while (table[i++]);
    while (table[i]) i++;
    while (atomicAdd(&count, 1) < 4) {}
}
__global__ void leaders(int *mutex) {
    int id = threadIdx.x % 32, leader_lane = __ffs(__activemask()) - 1;
    if (id == leader_lane) while (atomicCAS(mutex, 0, 1)) {}
    if (id == leader_lane) __syncwarp(); else __syncwarp();
}
namespace cg = cooperative_groups;
#define DEV __device__ __forceinline__
#define FULL 0xffffffffu
enum { FREE, TAKEN };
struct Lock { int *mutex; __device__ void lock() { while (atomicCAS(mutex, FREE, TAKEN) != FREE); } __device__ void unlock() { atomicExch(mutex, FREE); } };
__global__ void by_members(Lock l, int *c) { l.lock(); *c += 1; l.unlock(); }
__global__ void one_thread(Lock l, int *c) { if (threadIdx.x == 0) { l.lock(); *c += 1; l.unlock(); } }
__global__ void by_comparing(cuda::atomic<int> *m, int *c) { int e = 0; while (!m->compare_exchange_weak(e, 1)) e = 0; ++*c; m->store(0); }
__global__ void by_reference(int *m, int *c) { cuda::atomic_ref<int> r(*m); while (r.exchange(1, cuda::memory_order_acquire) == 1) {} ++*c; r.store(0); }
__global__ void by_breaking(int *m, int *c) { for (;;) { if (atomicCAS(m, 0, 1) == 0) break; __nanosleep(5); } ++*c; *m = 0; }
__global__ void after_testing(int *m, int *c) { do { while (*(volatile int *)m) {} } while (atomicExch(m, 1)); ++*c; atomicExch(m, 0); }
__global__ void by_buckets(int *m, int *c, int n) { int i = blockIdx.x * blockDim.x + threadIdx.x; if (i >= n) return; int b = c[i] % 8; while (atomicCAS(&m[b], 0, 1)); c[b]++; __threadfence(); atomicExch(&m[b], 0); }
__global__ void within_a_round(int *m, int *c) { bool done = false; while (!done) { if (atomicCAS(m, 0, 1) == 0) { ++*c; atomicExch(m, 0); done = true; } } }
__global__ void by_tiles(int *m, int *c) { auto t = cg::tiled_partition<8>(cg::this_thread_block()); if (t.thread_rank() == 0) while (atomicCAS(m, 0, 1)); t.sync(); c[t.thread_rank()]++; t.sync(); if (t.thread_rank() == 0) atomicExch(m, 0); }
__global__ void in_shared(int *m, int *c) { __shared__ int s; if (threadIdx.x == 0) s = 0; __syncthreads(); while (atomicCAS(&s, 0, 1)); ++*c; s = 0; }
__global__ void nested(int *m, int *c) { int a = threadIdx.x % 4, b = a + 1; while (atomicCAS(m + a, 0, 1)); while (atomicCAS(m + b, 0, 1)); c[a]++; atomicExch(m + b, 0); atomicExch(m + a, 0); }
__global__ void by_goto(int *m, int *c) { again: if (atomicCAS(m, 0, 1)) goto again; ++*c; atomicExch(m, 0); }
__global__ void semaphore(int *s, int *c) { while (atomicSub(s, 1) <= 0) atomicAdd(s, 1); ++*c; atomicAdd(s, 1); }
__global__ void tested_semaphore(int *s, int *c) { int v; do { v = *(volatile int *)s; } while (v == 0 || atomicCAS(s, v, v - 1) != v); ++*c; atomicAdd(s, 1); }
__global__ void swapped_back(int *m, int *c) { int old = 1; while (old) old = atomicExch(m, 1); ++*c; while (atomicCAS(m, 1, 0) != 1); }
DEV void wait_for(volatile int *f, int v) { while (*f != v) {} }
DEV void post(volatile int *f, int v) { __threadfence(); *f = v; }
__global__ void producer(int *f, int *c) { int w = threadIdx.x / 32; if (w == 0) { wait_for(f, 1); c[1] = c[0]; } else { c[0] = 5; post(f, 1); } }
__global__ void chain_in_function(int *f, int *c) { wait_for(f, threadIdx.x); *c = *c * 2; post(f, threadIdx.x + 1); }
__global__ void chain(volatile int *f, int *c) { while (*f != threadIdx.x); *c = *c * 2; *f = threadIdx.x + 1; }
__global__ void other_blocks(volatile int *f, int *c) { if (threadIdx.x == 0) { while (*f != blockIdx.x); *c += 1; *f = blockIdx.x + 1; } }
__global__ void past_a_barrier(volatile int *f, int *c) { while (*f != blockIdx.x); c[threadIdx.x]++; __syncthreads(); if (threadIdx.x == 0) *f = blockIdx.x + 1; }
__global__ void back_and_forth(volatile int *f, int *c) { if (threadIdx.x < 32) { for (int i = 0; i < 4; i++) { while (f[0] != i + 1); f[1] = i + 1; } } else { for (int i = 0; i < 4; i++) { f[0] = i + 1; while (f[1] != i + 1); } } }
__global__ void set_first(int *f, int *c) { if (threadIdx.x == 32) { *c = 1; atomicExch(f, 1); } if (threadIdx.x == 0) { while (atomicAdd(f, 0) == 0); c[1] = *c; } }
__global__ void set_later(cuda::atomic<int> *f, int *c) { if (threadIdx.x == 0) { while (f->load() == 0); c[1] = *c; } if (threadIdx.x == 1) { *c = 1; f->store(1); } }
__global__ void chain_of_warps(volatile int *f, int *c) { int w = threadIdx.x >> 5; if (w > 0) { if (threadIdx.x % 32 == 0) while (!f[w - 1]); __syncwarp(); } c[w]++; __syncwarp(); if (threadIdx.x % 32 == 0) f[w] = 1; }
__global__ void kept_value(volatile int *f, int *c) { int v; if (threadIdx.x < 32) { do { v = f[0]; } while (v == 0); *c = v; } else f[0] = 3; }
__global__ void grid_barrier(volatile int *f, int *c) { if (threadIdx.x == 0) { atomicAdd((int *)f, 1); while (*f < gridDim.x); } __syncthreads(); }
__global__ void endless(volatile int *f, int *c) { if (threadIdx.x < 32) { for (;;) { if (*f) break; } c[0] = 1; } else *f = 1; }
DEV int low(int v) { return __shfl_sync(FULL, v, 31); }
DEV int high(int v) { return __shfl_sync(FULL, v, 0); }
__global__ void in_functions(int *c) { int l = threadIdx.x & 31; if (l < 16) c[l] = low(l); else c[l] = high(l); }
__global__ void by_data(int *c) { if (c[threadIdx.x] > 0) c[0] = low(1); else c[1] = high(2); }
__global__ void by_whole_warps(int *c) { if (threadIdx.x / 32 == 1) c[0] = low(1); else c[1] = high(2); }
__global__ void in_cases(int *c) { switch (threadIdx.x % 2) { case 0: c[0] = __shfl_sync(FULL, 1, 1); break; default: c[1] = __shfl_sync(FULL, 1, 0); } }
__global__ void in_two_ifs(int *c) { int l = threadIdx.x % 32; if (l < 16) c[l] = __shfl_sync(FULL, l, 31); if (l >= 16) c[l] = __shfl_sync(FULL, l, 0); }
__global__ void in_a_tile(int *c) { auto w = cg::tiled_partition<32>(cg::this_thread_block()); if (w.thread_rank() < 16) c[0] = w.shfl(1, 31); else c[1] = w.shfl(2, 0); }
__global__ void active_lanes(int *c) { unsigned m = __activemask(); if (threadIdx.x & 1) c[0] = __shfl_sync(m, 1, 0); else c[1] = __shfl_sync(m, 1, 1); }
__global__ void half_a_warp(int *c) { if (threadIdx.x < 16) { if (threadIdx.x < 8) c[0] = __shfl_sync(0xffff, 1, 15); else c[1] = __shfl_sync(0xffff, 1, 1); } }
__global__ void three_ways(int *c) { int l = threadIdx.x % 32; if (l < 8) c[0] = __shfl_sync(FULL, 1, 31); else if (l < 16) c[1] = __shfl_sync(FULL, 2, 0); else c[2] = __shfl_sync(FULL, 3, 9); }
void launch(int *p, size_t n) { by_breaking<<<(n + 255) / 256, 256>>>(p, p); by_breaking<<<1 << 23, 1024>>>(p, p); }
__global__ void addressed(unsigned *p) { extern __shared__ char room[]; *p = __cvta_generic_to_shared(room); }
void too_much(unsigned *p) {
    cudaFuncSetAttribute(addressed, cudaFuncAttributeMaxDynamicSharedMemorySize, 80 * 1024);
    cudaLaunchKernel(addressed, 1, 32, (void **)&p, 80 * 1024);
}
__global__ void with_patience(volatile int *f, int *c) { int spins = 0; if (threadIdx.x < 32) { while (!*f && spins < 1000000) spins++; c[0] = 1; } else *f = 1; }
__global__ void passing_on(volatile int *f, int *c) { for (;;) if (*f == threadIdx.x) { *c *= 2; *f = threadIdx.x + 1; break; } }
__global__ void by_notice(cuda::atomic<int> *f, int *c) { if (threadIdx.x < 32) { f->wait(0); c[1] = *c; } else { *c = 1; f->store(1); f->notify_all(); } }
typedef cuda::barrier<cuda::thread_scope_block> block_barrier;
__global__ void arrivals(block_barrier *b, int *c) { if (threadIdx.x < 32) { b->arrive_and_wait(); c[1] = *c; } else { *c = 1; (void)b->arrive(); } }
__global__ void two_waits(block_barrier *b, int *c) { if (threadIdx.x < 32) { b->arrive_and_wait(); c[1] = *c; } else { *c = 1; b->arrive_and_wait(); } }
__global__ void two_wavefronts(block_barrier *b, int *c) { if (threadIdx.x < 64) { b->arrive_and_wait(); c[1] = *c; } else { *c = 1; b->arrive_and_wait(); } }
__global__ void two_phases(block_barrier *b, int *c) { b->arrive_and_wait(); c[threadIdx.x]++; b->wait(b->arrive()); }
// A mask of its own is checked as the kernel runs. One that is handed on may name lanes that have ended.
#define PEERS(mask, key) __match_any_sync((mask), key)
__device__ int peers(int key) { return PEERS(~0u, key); }
__device__ int first(const unsigned *masks, int v) { unsigned mask = *masks; return __shfl_sync(mask, v, 0); }
__global__ void by_data(int *p, unsigned *masks) {
    if (p[threadIdx.x] < 0) return;
    if (p[threadIdx.x] > 1) p[1] = first(masks, 1); else p[2] = -first(masks, 2);
    for (int i = 0; i < *p; i++) if (p[threadIdx.x] > 5) p[3] = peers(1); else p[4] = -peers(2);
}
