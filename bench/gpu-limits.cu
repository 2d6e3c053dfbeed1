/* What a CUDA GPU allows between thread blocks, and between a block and the host, with no
 * library in the way. Each row is "NAME VALUE UNIT". gpu-check sets them beside those of cells.c.
 */
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cuda/atomic>

#define OK(call)                                                   \
    if (cudaError_t e = (call); e != cudaSuccess) {                \
        fprintf(stderr, "%s: %s\n", #call, cudaGetErrorString(e)); \
        exit(1);                                                   \
    }

enum { TRIPS = 20000, LINE = 32, THREADS = 512 };

template <cuda::thread_scope Scope> __host__ __device__ void bounce(int *flags, int me)
{
    cuda::atomic_ref<int, Scope> mine(flags[me * LINE]), theirs(flags[!me * LINE]);
    for (int turn = 1; turn <= TRIPS; turn++) {
        if (me == 0)
            mine.store(turn, cuda::memory_order_release);
        while (theirs.load(cuda::memory_order_acquire) != turn) {
        }
        if (me == 1)
            mine.store(turn, cuda::memory_order_release);
    }
}

__global__ void block_with_block(int *flags)
{
    bounce<cuda::thread_scope_device>(flags, blockIdx.x);
}
__global__ void block_with_host(int *flags)
{
    bounce<cuda::thread_scope_system>(flags, 1);
}
__global__ void increment(int *value)
{
    ++*value;
}

__global__ void copy(int4 *__restrict__ to, const int4 *__restrict__ from, size_t per_block)
{
    size_t base = blockIdx.x * per_block;
#pragma unroll 8
    for (size_t i = threadIdx.x; i < per_block; i += THREADS)
        to[base + i] = from[base + i];
}

template <class Work> double best_microseconds(Work work)
{
    double best = 1e30;
    for (int run = 0; run < 5; run++) {
        auto start = std::chrono::steady_clock::now();
        work();
        OK(cudaDeviceSynchronize());
        std::chrono::duration<double, std::micro> took = std::chrono::steady_clock::now() - start;
        if (took.count() < best)
            best = took.count();
    }
    return best;
}

int main()
{
    const size_t flag_bytes = 2 * LINE * sizeof(int), share = 8 << 20;
    cudaDeviceProp gpu;
    OK(cudaGetDeviceProperties(&gpu, 0));
    int blocks = gpu.multiProcessorCount, *device, *host;
    printf("multiprocessors %d in %s\n", blocks, gpu.name);
    int4 *from, *to;
    OK(cudaMalloc(&device, flag_bytes));
    OK(cudaMallocHost(&host, flag_bytes));
    OK(cudaMalloc(&from, blocks * share));
    OK(cudaMalloc(&to, blocks * share));
    OK(cudaMemset(from, 0x5a, blocks * share));

    printf("block-block-round-trip %.2f us\n", best_microseconds([&] {
                                                   OK(cudaMemset(device, 0, flag_bytes));
                                                   block_with_block<<<2, 1>>>(device);
                                               }) / TRIPS);
    printf("host-block-round-trip %.2f us\n", best_microseconds([&] {
                                                  host[0] = host[LINE] = 0;
                                                  block_with_host<<<1, 1>>>(host);
                                                  OK(cudaGetLastError());
                                                  bounce<cuda::thread_scope_system>(host, 0);
                                              }) / TRIPS);
    printf("copy-launch-copy-round-trip %.2f us\n",
           best_microseconds([&] {
               for (int i = 0; i < 1000; i++) {
                   OK(cudaMemcpyAsync(device, host, sizeof(int), cudaMemcpyHostToDevice));
                   increment<<<1, 1>>>(device);
                   OK(cudaMemcpy(host, device, sizeof(int), cudaMemcpyDeviceToHost));
               }
           }) / 1000);
    double copy_time =
        best_microseconds([&] { copy<<<blocks, THREADS>>>(to, from, share / sizeof(int4)); });
    printf("copy-by-all-blocks %.0f GB/s\n", blocks * share / 1e3 / copy_time);
    OK(cudaGetLastError());
}
