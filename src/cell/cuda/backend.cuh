/* The CUDA back end: the host's calls to the CUDA runtime.
 *
 * The launch is cooperative, since only that promises that all blocks make progress. The library
 * calls `run` on a thread of its own, which stays in a synchronizing call: CUDA promises progress
 * only then, and a launch may block, under a debugger or with CUDA_LAUNCH_BLOCKING.
 */

/* The device that was current when the cells were admitted. Each thread has a current one. */
static int cells_device;

static bool succeeds(cudaError_t error, const char *what, char *trouble)
{
    if (error == cudaSuccess)
        return true;
    snprintf(trouble, PC_MOC_TEXT, "%s: %s.", what, cudaGetErrorString(error));
    cudaGetLastError();
    return false;
}

static bool finds_gpu(char *trouble)
{
    int devices;
    cudaError_t error = cudaGetDeviceCount(&devices);
    if (error == cudaSuccess)
        error = devices ? cudaGetDevice(&cells_device) : cudaErrorNoDevice;
    return succeeds(error,
                    "nvcc compiled this program, so its cells need a GPU, and there is no "
                    "usable GPU",
                    trouble);
}

static int device_attribute(enum cudaDeviceAttr attribute)
{
    int value = 0;
    cudaDeviceGetAttribute(&value, attribute, cells_device);
    return value;
}

static bool admits_store(const void *kernel, size_t store_size, char *trouble)
{
    struct cudaFuncAttributes attributes;
    if (!succeeds(cudaFuncGetAttributes(&attributes, kernel), "cannot load the cells' kernel",
                  trouble))
        return false;
    long long most = (long long)device_attribute(cudaDevAttrMaxSharedMemoryPerBlockOptin) -
                     (long long)(attributes.sharedSizeBytes + sizeof(struct block_state));
    if (most >= 0 && store_size <= (size_t)most)
        return succeeds(cudaFuncSetAttribute(kernel, cudaFuncAttributeMaxDynamicSharedMemorySize,
                                             (int)(sizeof(struct block_state) + store_size)),
                        "cannot size the local store", trouble);
    snprintf(trouble, PC_MOC_TEXT, "store_size is %zu, and a cell has room for at most %lld.",
             store_size, most);
    return false;
}

static bool admit(const void *kernel, int cells, size_t store_size, char *trouble)
{
    int each = 0;
    if (!finds_gpu(trouble))
        return false;
    if (!device_attribute(cudaDevAttrCooperativeLaunch) ||
        !device_attribute(cudaDevAttrUnifiedAddressing))
        return succeeds(cudaErrorNotSupported,
                        "cells need cooperative launches and unified addresses", trouble);
    if (!admits_store(kernel, store_size, trouble) ||
        !succeeds(cudaOccupancyMaxActiveBlocksPerMultiprocessor(
                      &each, kernel, THREADS, sizeof(struct block_state) + store_size),
                  "cannot tell how many cells fit", trouble))
        return false;
    int most = each * device_attribute(cudaDevAttrMultiProcessorCount);
    if (cells > most)
        snprintf(trouble, PC_MOC_TEXT,
                 "cells is %d, and at most %d can be resident with a store of %zu bytes.", cells,
                 most, store_size);
    return cells <= most;
}

static void release(enum pc_moc_memory kind, void *memory)
{
    if (kind == PC_MOC_HOSTS_MEMORY)
        cudaFreeHost(memory);
    else
        cudaFree(memory);
}

/* With unified addresses, mapped memory has the same address on both sides. The synchronization
 * also ends whatever the program has queued for its cells to read. */
static bool allocate(enum pc_moc_memory kind, size_t size, void **memory, char *trouble)
{
    char what[64];
    *memory = NULL;
    snprintf(what, sizeof what, "cannot allocate %zu bytes", size);
    if (!finds_gpu(trouble) ||
        !succeeds(kind == PC_MOC_CELLS_MEMORY   ? cudaMalloc(memory, size)
                  : kind == PC_MOC_HOSTS_MEMORY ? cudaHostAlloc(memory, size, cudaHostAllocMapped)
                                                : cudaMallocManaged(memory, size),
                  what, trouble))
        return false;
    if (kind == PC_MOC_HOSTS_MEMORY)
        memset(*memory, 0, size);
    if ((kind == PC_MOC_HOSTS_MEMORY || succeeds(cudaMemset(*memory, 0, size), what, trouble)) &&
        succeeds(cudaDeviceSynchronize(), what, trouble))
        return true;
    release(kind, *memory);
    *memory = NULL;
    return false;
}

/* The stream does not hold up the default stream, and the event lets this thread sleep. */
static bool run(const void *kernel, const struct pc_moc_world *world, char *trouble)
{
    const char *starting = "cannot start the cells' kernel";
    void *arguments[] = {(void *)world};
    cudaStream_t stream = NULL;
    cudaEvent_t end = NULL;
    bool ran =
        succeeds(cudaSetDevice(cells_device), starting, trouble) &&
        succeeds(cudaStreamCreateWithFlags(&stream, cudaStreamNonBlocking), starting, trouble) &&
        succeeds(cudaEventCreateWithFlags(&end, cudaEventBlockingSync | cudaEventDisableTiming),
                 starting, trouble) &&
        succeeds(cudaLaunchCooperativeKernel(kernel, dim3(world->cells), dim3(THREADS), arguments,
                                             sizeof(struct block_state) + world->store_size,
                                             stream),
                 starting, trouble) &&
        succeeds(cudaEventRecord(end, stream), "the cells' kernel has failed", trouble) &&
        succeeds(cudaEventSynchronize(end), "the cells' kernel has failed", trouble);
    if (end)
        cudaEventDestroy(end);
    if (stream)
        cudaStreamDestroy(stream);
    return ran;
}

static inline const struct pc_moc_backend *backend(void)
{
    static const struct pc_moc_backend calls = {PC_MOC_VERSION, admit, allocate, release, run};
    return &calls;
}
