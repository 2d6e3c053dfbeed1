/* MPI On Cell: ranks on accelerator cores. docs/cells.md is the manual.
 *
 * Compiled by a C or C++ compiler, a program's cells are threads. Compiled by nvcc, they are the
 * thread blocks of one kernel. A call that MPI has too takes the same arguments, and does the same.
 */
#ifndef MOC_H
#define MOC_H

#include <stddef.h>

/* MOC_CELL goes before each function that a cell runs. */
#ifdef __CUDACC__
#define MOC_CELL __host__ __device__
#else
#define MOC_CELL
#endif

#ifdef __CUDA_ARCH__
#define MOC_API inline MOC_CELL
#else
#define MOC_API __attribute__((visibility("default"))) MOC_CELL
#endif
#define MOC_HOST_API __attribute__((visibility("default")))

typedef int MOC_Comm;
typedef int MOC_Datatype;
typedef int MOC_Errhandler;
typedef int MOC_Op;
typedef int MOC_Request;

typedef struct MOC_Status_struct {
    int MOC_SOURCE;
    int MOC_TAG;
    int MOC_ERROR;
    size_t message_size; /* in bytes */
    int mid;             /* the message's id: a probe reports it, and its receive repeats it */
} MOC_Status;

/* What a cell's program is told. Later releases may add fields at the end. */
typedef struct MOC_Cell_struct {
    void *argument; /* as given to MOC_Start_cells */
    void *store;    /* its part of the local store, aligned to 16 bytes and not cleared */
    size_t store_size;
    int hosts;        /* the ranks below this are hosts, and the rest are cells */
    int host;         /* the rank of its own host */
    int index, cells; /* its place among that host's cells, and their number */
} MOC_Cell;

#define MOC_COMM_WORLD 0x401
#define MOC_ERRORS_ARE_FATAL 0x301
#define MOC_ERRORS_RETURN 0x302
#define MOC_REQUEST_NULL 0

#define MOC_ANY_SOURCE (-1)
#define MOC_ANY_TAG (-2)
#define MOC_PROC_NULL (-3)
#define MOC_UNDEFINED (-32766)
#define MOC_BSEND_OVERHEAD 96
#define MOC_IN_PLACE ((void *)1)
#define MOC_STATUS_IGNORE ((MOC_Status *)0)
#define MOC_STATUSES_IGNORE ((MOC_Status *)0)

#define MOC_CHAR 0x100
#define MOC_BYTE 0x104
#define MOC_INT8_T 0x108
#define MOC_INT16_T 0x109
#define MOC_INT32_T 0x10a
#define MOC_INT64_T 0x10b
#define MOC_UINT8_T 0x10c
#define MOC_UINT16_T 0x10d
#define MOC_UINT32_T 0x10e
#define MOC_UINT64_T 0x10f
#define MOC_FLOAT 0x112
#define MOC_DOUBLE 0x113
#define MOC_SIGNED_CHAR MOC_INT8_T
#define MOC_SHORT MOC_INT16_T
#define MOC_INT MOC_INT32_T
#define MOC_LONG MOC_INT64_T
#define MOC_LONG_LONG MOC_INT64_T
#define MOC_UNSIGNED_CHAR MOC_UINT8_T
#define MOC_UNSIGNED_SHORT MOC_UINT16_T
#define MOC_UNSIGNED MOC_UINT32_T
#define MOC_UNSIGNED_LONG MOC_UINT64_T
#define MOC_UNSIGNED_LONG_LONG MOC_UINT64_T

#define MOC_MAX 0x201
#define MOC_MIN 0x202
#define MOC_SUM 0x203
#define MOC_PROD 0x204
#define MOC_LAND 0x205
#define MOC_LOR 0x206
#define MOC_LXOR 0x207
#define MOC_BAND 0x208
#define MOC_BOR 0x209
#define MOC_BXOR 0x20a

/* The values are those of the same classes in MPI's standard ABI. */
#define MOC_SUCCESS 0
#define MOC_ERR_BUFFER 1
#define MOC_ERR_COUNT 2
#define MOC_ERR_TYPE 3
#define MOC_ERR_TAG 4
#define MOC_ERR_COMM 5
#define MOC_ERR_RANK 6
#define MOC_ERR_REQUEST 7
#define MOC_ERR_ROOT 8
#define MOC_ERR_OP 10
#define MOC_ERR_ARG 13
#define MOC_ERR_TRUNCATE 15
#define MOC_ERR_OTHER 16
#define MOC_ERR_IN_STATUS 19
#define MOC_ERR_NO_MEM 39

#ifdef __cplusplus
extern "C" {
#endif

/* On the host, these start and end MPI too, unless the program has started it itself, and
 * MOC_Finalize joins any cells. On a cell they do nothing, and may be left out. */
MOC_API int MOC_Init(int *argc, char ***argv);
MOC_API int MOC_Finalize(void);

/* Starts `cells` cells, which each run `program` with `store_size` bytes of local store. All hosts
 * call it together, each with a number of its own. Ranks can communicate until MOC_Join_cells,
 * in which all hosts wait for all cells to return. After that, cells may be started again. */
MOC_HOST_API int MOC_Start_cells(void (*program)(const MOC_Cell *cell), int cells,
                                 size_t store_size, void *argument);
MOC_HOST_API int MOC_Join_cells(void);

/* Zeroed main memory that the host and its cells can all use. Only while no cells run. `baseptr`
 * is the address of a pointer. */
MOC_HOST_API int MOC_Alloc_mem(size_t size, void *baseptr);
MOC_HOST_API int MOC_Free_mem(void *base);

/* Runs body(index, data) for each index from 0 to count - 1, on all the cell's threads and in any
 * order. The body makes no MOC call, and uses nothing on its caller's stack. */
MOC_API int MOC_Parallel_for(int count, void (*body)(int index, void *data), void *data);

MOC_API int MOC_Abort(MOC_Comm comm, int errorcode);
MOC_API int MOC_Comm_rank(MOC_Comm comm, int *rank);
MOC_API int MOC_Comm_size(MOC_Comm comm, int *size);
MOC_API int MOC_Comm_set_errhandler(MOC_Comm comm, MOC_Errhandler errhandler);
MOC_API double MOC_Wtime(void);

MOC_API int MOC_Send(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                     MOC_Comm comm);
MOC_API int MOC_Ssend(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                      MOC_Comm comm);
MOC_API int MOC_Bsend(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                      MOC_Comm comm);
MOC_API int MOC_Recv(void *buf, int count, MOC_Datatype datatype, int source, int tag,
                     MOC_Comm comm, MOC_Status *status);
MOC_API int MOC_Sendrecv(const void *sendbuf, int sendcount, MOC_Datatype sendtype, int dest,
                         int sendtag, void *recvbuf, int recvcount, MOC_Datatype recvtype,
                         int source, int recvtag, MOC_Comm comm, MOC_Status *status);

MOC_API int MOC_Isend(const void *buf, int count, MOC_Datatype datatype, int dest, int tag,
                      MOC_Comm comm, MOC_Request *request);
MOC_API int MOC_Irecv(void *buf, int count, MOC_Datatype datatype, int source, int tag,
                      MOC_Comm comm, MOC_Request *request);
MOC_API int MOC_Test(MOC_Request *request, int *flag, MOC_Status *status);
MOC_API int MOC_Wait(MOC_Request *request, MOC_Status *status);
MOC_API int MOC_Waitall(int count, MOC_Request requests[], MOC_Status statuses[]);

MOC_API int MOC_Probe(int source, int tag, MOC_Comm comm, MOC_Status *status);
MOC_API int MOC_Iprobe(int source, int tag, MOC_Comm comm, int *flag, MOC_Status *status);
MOC_API int MOC_Get_count(const MOC_Status *status, MOC_Datatype datatype, int *count);

MOC_API int MOC_Buffer_attach(void *buffer, int size);
MOC_API int MOC_Buffer_detach(void *buffer_addr, int *size);

MOC_API int MOC_Barrier(MOC_Comm comm);
MOC_API int MOC_Bcast(void *buffer, int count, MOC_Datatype datatype, int root, MOC_Comm comm);
MOC_API int MOC_Reduce(const void *sendbuf, void *recvbuf, int count, MOC_Datatype datatype,
                       MOC_Op op, int root, MOC_Comm comm);
MOC_API int MOC_Allreduce(const void *sendbuf, void *recvbuf, int count, MOC_Datatype datatype,
                          MOC_Op op, MOC_Comm comm);
MOC_API int MOC_Gather(const void *sendbuf, int sendcount, MOC_Datatype sendtype, void *recvbuf,
                       int recvcount, MOC_Datatype recvtype, int root, MOC_Comm comm);
MOC_API int MOC_Scatter(const void *sendbuf, int sendcount, MOC_Datatype sendtype, void *recvbuf,
                        int recvcount, MOC_Datatype recvtype, int root, MOC_Comm comm);

#ifdef __cplusplus
}
#endif

#ifdef __CUDACC__
#include "moc_cuda.h"
#endif

#endif
