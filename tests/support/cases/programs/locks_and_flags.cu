// Threads that wait for others of their own warp, or of the warp beside it.
#include <cstdio>

#define SPIN(m)                                                                                    \
    while (atomicExch(m, 1)) {                                                                     \
    }
constexpr int n = 96;

__device__ void acquire(int *m) {
    for (unsigned pause = 16; atomicCAS(m, 0, 1) != 0; pause = min(pause * 2, 512u))
        __nanosleep(pause);
    __threadfence();
}
__device__ void release(int *m) {
    __threadfence();
    atomicExch(m, 0);
}
__device__ bool attempt(int *m) {
    return atomicCAS(m, 0, 1) == 0;
}
__device__ int draw(int *m, volatile int *count) {
    acquire(m);
    if (*count < 0) {
        release(m);
        return -1;
    }
    auto old = *count;
    *count = old + 1;
    release(m);
    return old;
}

struct guard {
    int *held;
    __device__ guard(int *m) : held(m) { acquire(held); }
    __device__ ~guard() { release(held); }
};

struct queue {
    int next, served;
    __device__ void enter() {
        int mine = atomicAdd(&next, 1);
        while (*(volatile int *)&served != mine) {
        }
    }
    __device__ void leave() { atomicAdd(&served, 1); }
};

__global__ void locks(int *m, queue *q, volatile int *out) {
    acquire(m);
    const int before = out[0];
    out[0] = before + 1;
    release(m);
    __syncthreads();
    atomicAdd((int *)out + 1, before);
    __syncthreads();
    atomicAdd((int *)out + 2, draw(m, out + 3));
    {
        guard g(m);
        out[4] = out[4] + 1;
    }
    __syncthreads();
    for (int i = 0; i < 3; i++) {
        SPIN(m + 1 + threadIdx.x % 2);
        if (i == 1) {
            *(volatile int *)(m + 1 + threadIdx.x % 2) = 0;
            continue;
        }
        out[5 + threadIdx.x % 2] = out[5 + threadIdx.x % 2] + 1;
        release(m + 1 + threadIdx.x % 2);
    }
    __syncthreads();
    q->enter();
    out[7] = out[7] + 1;
    q->leave();
    __syncthreads();
    while (atomicAdd(m, 1) > 0)
        atomicSub(m, 1);
    out[15] = out[15] + 1;
    atomicSub(m, 1);
}

__global__ void inside_the_loop(int *m, volatile int *out) {
    while (true)
        if (attempt(m)) {
            out[8] = out[8] + 1;
            release(m);
            break;
        }
}

__global__ void for_the_warp(int *m, volatile int *out) {
    int k = threadIdx.x & 31;
    if (k == 0)
        while (!attempt(m)) {
        }
    __syncwarp();
    int seen = out[9];
    __syncwarp();
    if (k == 31)
        out[9] = seen + 1;
    __syncwarp();
    if (k == 0)
        release(m);
}

__device__ void await(volatile int *flag) {
    while (!*flag)
        ;
}

__global__ void flags(volatile int *f, volatile int *out) {
    __shared__ volatile int ready[n];
    int t = threadIdx.x;
    ready[t] = 0;
    __syncthreads();
    if (t < n - 1)
        while (!ready[t + 1])
            ;
    ready[t] = t < n - 1 ? ready[t + 1] + 1 : 1;
    __syncthreads();
    if (t / 32 == 0) {
        atomicAdd((int *)out + 10, 1);
        await(f);
        atomicAdd((int *)out + 10, f[0]);
    } else if (t == 40) {
        f[0] = ready[0];
    }
    __syncthreads();
    if (atomicAdd((int *)f + 1, 1) != n - 1) {
        do {
            __nanosleep(8);
        } while (f[2] == 0);
    } else {
        f[2] = 1;
    }
    __syncthreads();
    out[11] = f[1];
    if (t < n - 32) {
        if (t % 32 == 0)
            while (ready[t + 32] >= 0) {
            }
        __syncwarp();
    }
    int above = t < n - 32 ? ready[t / 32 * 32 + 32] : 0;
    __syncwarp();
    if (t % 32 == 0)
        ready[t] = above - 1;
    __syncthreads();
    out[14] = ready[0];
    for (;;)
        if (out[16] == n - 1 - t) {
            out[16] = n - t;
            break;
        }
}

__global__ void meetings(const int *data, int *out) {
    __shared__ int row[n];
    int t = threadIdx.x, x;
    if (t % 32 < 16)
        x = __shfl_xor_sync(0xffffffff, t, 16);
    else
        x = -__shfl_xor_sync(0xffffffff, 2 * t, 16);
    if (t & 1) {
        row[t] = x;
        __syncwarp();
    } else {
        __syncwarp();
        x += row[t + 1];
    }
    float half = data[t % 2] ? __shfl_sync(~0u, 0.5f, 1) : __shfl_sync(~0u, 2.5f, 0);
    if (t % 4) {
        atomicAdd(out + 12, x + __popc(__ballot_sync(~0u, t % 2)));
        return;
    }
    atomicAdd(out + 13, int(2 * half) + __popc(__ballot_sync(~0u, 1)));
}

int main() {
    struct state {
        int mutexes[3], flags[3], data[2], out[17];
        queue tickets;
    } *s;
    cudaMallocManaged(&s, sizeof *s);
    *s = {};
    s->data[1] = 1;
    locks<<<1, n>>>(s->mutexes, &s->tickets, s->out);
    inside_the_loop<<<2, n>>>(s->mutexes, s->out);
    for_the_warp<<<2, n>>>(s->mutexes, s->out);
    flags<<<1, n>>>(s->flags, s->out);
    meetings<<<1, n>>>(s->data, s->out);
    cudaDeviceSynchronize();
    int sum = 72 * 24;
    for (int t = 0; t < n; t++) {
        auto first = [](int k) { return k % 32 < 16 ? 2 * (k + 16) : 16 - k; };
        sum += t % 4 ? first(t) + (t % 2 ? 0 : first(t + 1)) : 0;
    }
    const int pairs = n * (n - 1) / 2;
    const int expected[] = {n, pairs, pairs, n, n, n, n, n, 2 * n, 6, 32 * (n + 1), n, sum, 24 * 29, -3, n, n};
    bool ok = true;
    for (int i = 0; i < 17; i++)
        if (s->out[i] != expected[i]) {
            printf("%d is %d, not %d\n", i, s->out[i], expected[i]);
            ok = false;
        }
    puts(ok ? "PASS" : "FAIL");
}
