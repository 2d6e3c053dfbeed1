// ranks: 1 2
// env: PARCELL_PRETEND_HOSTS=2
// threads
#include "cells.h"

#include <dlfcn.h>

enum { CELLS = 3, LONG_SIZE = 150001, PENDING_MOST = 1024 };

static MOC_CELL int next(const struct self *self)
{
    return (self->rank + 1) % self->size;
}

static MOC_CELL int previous(const struct self *self)
{
    return (self->rank + self->size - 1) % self->size;
}

/* Around the ring, which has every kind of link: to and from hosts, and across processes. */
static MOC_CELL void pass(const struct self *self, unsigned char *out, unsigned char *in, int size)
{
    MOC_Status status;
    int count;
    fill(out, size, self->rank + size);
    in[size] = 0;
    MOC_Sendrecv(out, size, MOC_BYTE, next(self), 7, in, size + 1, MOC_BYTE, previous(self), 7,
                 WORLD, &status);
    CHECK(holds(in, size, previous(self) + size) && in[size] == 0);
    CHECK_EQ(status.MOC_SOURCE, previous(self));
    CHECK_EQ(status.message_size, size);
    MOC_Get_count(&status, MOC_SHORT, &count);
    CHECK_EQ(count, size % 2 ? MOC_UNDEFINED : size / 2);
}

static MOC_CELL void any_size_moves_between_any_memories(const struct self *self)
{
    const int sizes[] = {0, 1, 8, 40, 41, 65, 8192, 8193, 16000};
    unsigned char stack[2][80];
    for (int i = 0; i < 9; i++) {
        pass(self, self->store + i, self->heap, sizes[i]);
        pass(self, self->heap, self->store + 2L * i, sizes[i]);
        if (sizes[i] < 80)
            pass(self, stack[0], stack[1] + i, sizes[i]);
    }
    pass(self, self->heap, self->heap + HEAP / 2, 2 * LONG_SIZE);
}

static MOC_CELL void a_probe_names_the_message_that_is_received(const struct self *self)
{
    MOC_Status early, late, taken;
    MOC_Request requests[2];
    int flag, number = 0;
    MOC_Iprobe(previous(self), 300, WORLD, &flag, &early);
    CHECK(!flag);
    MOC_Barrier(WORLD);
    MOC_Isend(&self->rank, 1, MOC_INT, next(self), 300, WORLD, &requests[0]);
    MOC_Isend(self->heap, LONG_SIZE, MOC_BYTE, next(self), INT32_MAX, WORLD, &requests[1]);
    MOC_Probe(MOC_ANY_SOURCE, INT32_MAX, WORLD, &late);
    MOC_Iprobe(previous(self), MOC_ANY_TAG, WORLD, &flag, &early);
    CHECK(flag && early.MOC_TAG == 300 && early.message_size == sizeof number);
    CHECK(late.MOC_TAG == INT32_MAX && late.message_size == LONG_SIZE && late.mid != early.mid);
    MOC_Recv(self->heap + HEAP / 2, LONG_SIZE, MOC_BYTE, late.MOC_SOURCE, INT32_MAX, WORLD, &taken);
    CHECK_EQ(taken.mid, late.mid);
    MOC_Recv(&number, 1, MOC_INT, MOC_ANY_SOURCE, MOC_ANY_TAG, WORLD, &taken);
    CHECK(taken.mid == early.mid && taken.MOC_ERROR == MOC_SUCCESS && number == previous(self));
    MOC_Waitall(2, requests, MOC_STATUSES_IGNORE);
    CHECK(requests[0] == MOC_REQUEST_NULL && requests[1] == MOC_REQUEST_NULL);
}

/* If the synchronous send returned early, the message after it would pass the two round trips. */
static MOC_CELL void a_synchronous_send_waits_for_its_receive(const struct self *self)
{
    int sender = self->size - 1, receiver = self->hosts, flag, number = 5;
    if (self->rank == sender) {
        MOC_Ssend(&number, 1, MOC_INT, receiver, 1, WORLD);
        MOC_Send(NULL, 0, MOC_INT, receiver, 2, WORLD);
    } else if (self->rank == receiver) {
        MOC_Probe(sender, 1, WORLD, IGNORE);
        for (int i = 0; i < 2; i++)
            MOC_Ssend(NULL, 0, MOC_INT, 0, 3, WORLD);
        MOC_Iprobe(sender, 2, WORLD, &flag, IGNORE);
        CHECK(!flag);
        number = 0;
        MOC_Recv(&number, 1, MOC_INT, sender, 1, WORLD, IGNORE);
        CHECK_EQ(number, 5);
        MOC_Recv(NULL, 0, MOC_INT, sender, 2, WORLD, IGNORE);
    }
    for (int i = 0; self->rank == 0 && i < 2; i++)
        MOC_Recv(NULL, 0, MOC_INT, receiver, 3, WORLD, IGNORE);
}

static MOC_CELL void requests_complete_once(const struct self *self)
{
    MOC_Request request, stale, pair[2];
    MOC_Status status;
    int flag, number = -1;
    MOC_Irecv(&number, 1, MOC_INT, previous(self), 4, WORLD, &request);
    stale = pair[0] = pair[1] = request;
    MOC_Test(&request, &flag, &status);
    CHECK(!flag && request == stale);
    CHECK_EQ(MOC_Waitall(2, pair, MOC_STATUSES_IGNORE), MOC_ERR_REQUEST);
    MOC_Barrier(WORLD);
    MOC_Send(&self->rank, 1, MOC_INT, next(self), 4, WORLD);
    while (!flag)
        MOC_Test(&request, &flag, &status);
    CHECK(request == MOC_REQUEST_NULL && status.MOC_TAG == 4 && number == previous(self));
    MOC_Wait(&request, &status);
    CHECK(status.MOC_SOURCE == MOC_ANY_SOURCE && status.message_size == 0);
    MOC_Irecv(&number, 1, MOC_INT, MOC_PROC_NULL, 4, WORLD, &request);
    CHECK_EQ(MOC_Wait(&stale, &status), MOC_ERR_REQUEST);
    MOC_Wait(&request, &status);
    CHECK(status.MOC_SOURCE == MOC_PROC_NULL && status.MOC_TAG == MOC_ANY_TAG);
    CHECK_EQ(MOC_Send(&number, 1, MOC_INT, MOC_PROC_NULL, 0, WORLD), MOC_SUCCESS);
    CHECK_EQ(MOC_Bsend(&number, 1, MOC_INT, MOC_PROC_NULL, 0, WORLD), MOC_SUCCESS);
    MOC_Probe(MOC_PROC_NULL, 0, WORLD, &status);
    CHECK_EQ(status.MOC_SOURCE, MOC_PROC_NULL);
}

/* More than the inbox and the credit hold, so that the sends take every way. */
static MOC_CELL void a_full_queue_is_an_error_and_keeps_its_order(const struct self *self)
{
    MOC_Request *requests = (MOC_Request *)self->store, extra;
    int *numbers = (int *)self->heap, number;
    for (int i = 0; i < PENDING_MOST; i++) {
        numbers[i] = i;
        CHECK_EQ(MOC_Isend(&numbers[i], 1, MOC_INT, next(self), 5, WORLD, &requests[i]), 0);
    }
    CHECK_EQ(MOC_Isend(numbers, 1, MOC_INT, next(self), 5, WORLD, &extra), MOC_ERR_REQUEST);
    MOC_Barrier(WORLD);
    for (int i = 0; i < PENDING_MOST; i++) {
        MOC_Recv(&number, 1, MOC_INT, previous(self), 5, WORLD, IGNORE);
        CHECK_EQ(number, i);
    }
    CHECK_EQ(MOC_Waitall(PENDING_MOST, requests, MOC_STATUSES_IGNORE), MOC_SUCCESS);
}

static MOC_CELL void send_buffered(const struct self *self, int size, int tag, int outcome)
{
    fill(self->heap, size, tag);
    CHECK_EQ(MOC_Bsend(self->heap, size, MOC_BYTE, self->rank, tag, WORLD), outcome);
    self->heap[0] = 0;
}

static MOC_CELL void take_buffered(const struct self *self, int size, int tag)
{
    MOC_Recv(self->heap, size, MOC_BYTE, self->rank, tag, WORLD, IGNORE);
    CHECK(holds(self->heap, size, tag));
}

/* The last message fits only if the allocator moves the one in the middle. */
static MOC_CELL void a_buffer_fills_and_is_used_again(const struct self *self)
{
    enum { EACH = 9000, SPACE = 3 * (EACH + MOC_BSEND_OVERHEAD) };
    void *space;
    int size;
    send_buffered(self, 1, 0, MOC_ERR_BUFFER);
    CHECK_EQ(MOC_Buffer_detach(&space, &size), MOC_ERR_BUFFER);
    MOC_Buffer_attach(self->store + 1, SPACE);
    CHECK_EQ(MOC_Buffer_attach(self->heap, 10), MOC_ERR_BUFFER);
    for (int tag = 0; tag < 4; tag++)
        send_buffered(self, EACH, tag, tag < 3 ? MOC_SUCCESS : MOC_ERR_BUFFER);
    take_buffered(self, EACH, 0);
    take_buffered(self, EACH, 2);
    send_buffered(self, 2 * EACH, 4, MOC_SUCCESS);
    take_buffered(self, 2 * EACH, 4);
    take_buffered(self, EACH, 1);
    MOC_Buffer_detach(&space, &size);
    CHECK(space == self->store + 1 && size == SPACE);
}

static MOC_CELL void truncation_is_reported_and_contained(const struct self *self)
{
    const int sizes[] = {8, 1000, LONG_SIZE};
    unsigned char *in = self->heap + HEAP / 2;
    MOC_Request requests[2];
    MOC_Status statuses[2];
    for (int i = 0; i < 6; i++) {
        int size = sizes[i / 2], room = i % 2 * (size - 3);
        fill(self->heap, size, i);
        in[room] = 0;
        MOC_Irecv(in, room, MOC_BYTE, previous(self), 6, WORLD, &requests[0]);
        MOC_Isend(self->heap, size, MOC_BYTE, next(self), 6, WORLD, &requests[1]);
        CHECK_EQ(MOC_Waitall(2, requests, statuses), MOC_ERR_IN_STATUS);
        CHECK(statuses[0].MOC_ERROR == MOC_ERR_TRUNCATE && statuses[1].MOC_ERROR == MOC_SUCCESS);
        CHECK(holds(in, room, i) && in[room] == 0 && statuses[0].message_size == (size_t)room);
    }
    MOC_Send(self->heap, 8, MOC_BYTE, next(self), 6, WORLD);
    CHECK_EQ(MOC_Recv(in, 7, MOC_BYTE, previous(self), 6, WORLD, IGNORE), MOC_ERR_TRUNCATE);
}

static MOC_CELL void bad_arguments_get_their_classes(const struct self *self)
{
    int n = 0;
    double real = 0;
    CHECK_EQ(MOC_Send(NULL, 1, MOC_INT, 0, 0, WORLD), MOC_ERR_BUFFER);
    CHECK_EQ(MOC_Ssend(&n, -1, MOC_INT, 0, 0, WORLD), MOC_ERR_COUNT);
    CHECK_EQ(MOC_Ssend(&n, 1, MOC_SUM, 0, 0, WORLD), MOC_ERR_TYPE);
    CHECK_EQ(MOC_Ssend(&n, 1, MOC_INT, self->size, 0, WORLD), MOC_ERR_RANK);
    CHECK_EQ(MOC_Ssend(&n, 1, MOC_INT, MOC_ANY_SOURCE, 0, WORLD), MOC_ERR_RANK);
    CHECK_EQ(MOC_Ssend(&n, 1, MOC_INT, 0, MOC_ANY_TAG, WORLD), MOC_ERR_TAG);
    CHECK_EQ(MOC_Ssend(&n, 1, MOC_INT, 0, 0, MOC_INT), MOC_ERR_COMM);
    CHECK_EQ(MOC_Irecv(&n, 1, MOC_INT, 0, 0, WORLD, NULL), MOC_ERR_ARG);
    CHECK_EQ(MOC_Probe(-7, 0, WORLD, IGNORE), MOC_ERR_RANK);
    CHECK_EQ(MOC_Probe(0, -16, WORLD, IGNORE), MOC_ERR_TAG);
    CHECK_EQ(MOC_Bcast(&n, 1, MOC_INT, self->size, WORLD), MOC_ERR_ROOT);
    CHECK_EQ(MOC_Allreduce(MOC_IN_PLACE, &real, 1, MOC_DOUBLE, MOC_BOR, WORLD), MOC_ERR_OP);
    CHECK_EQ(MOC_Allreduce(MOC_IN_PLACE, &n, 1, MOC_BYTE, MOC_SUM, WORLD), MOC_ERR_OP);
    CHECK_EQ(MOC_Get_count(IGNORE, MOC_INT, &n), MOC_ERR_ARG);
    CHECK_EQ(MOC_Comm_set_errhandler(WORLD, 0), MOC_ERR_ARG);
    CHECK_EQ(MOC_Parallel_for(1, NULL, NULL), MOC_ERR_ARG);
}

static MOC_CELL void blocks_move_to_and_from_a_root(const struct self *self, int root, int size)
{
    bool in_place = self->rank == root && root % 2;
    unsigned char *own = self->store, *all = self->heap;
    fill(in_place ? all + (size_t)root * size : own, size, self->rank + root);
    MOC_Gather(in_place ? MOC_IN_PLACE : own, size, MOC_BYTE, all, size, MOC_BYTE, root, WORLD);
    for (int rank = 0; self->rank == root && rank < self->size; rank++) {
        CHECK(holds(all + (size_t)rank * size, size, rank + root));
        fill(all + (size_t)rank * size, size, -rank);
    }
    MOC_Scatter(all, size, MOC_BYTE, in_place ? MOC_IN_PLACE : own, size, MOC_BYTE, root, WORLD);
    CHECK(in_place || holds(own, size, -self->rank));
    fill(own, size, self->rank);
    MOC_Bcast(own, size, MOC_BYTE, root, WORLD);
    CHECK(holds(own, size, root));
}

static MOC_CELL void sums_reach_a_root(const struct self *self, int root, int count)
{
    long *own = (long *)self->heap, *sums = self->rank == root ? own + count : NULL;
    for (int i = 0; i < count; i++)
        own[i] = (long)i * self->rank - 1;
    MOC_Reduce(own, sums, count, MOC_LONG, MOC_SUM, root, WORLD);
    for (int i = 0; sums && i < count; i++)
        CHECK_EQ(sums[i], (long)i * self->size * (self->size - 1) / 2 - self->size);
}

__attribute__((noinline)) static MOC_CELL long long model(MOC_Op op, long long a, long long b)
{
    long long product = (long long)((unsigned long long)a * (unsigned long long)b);
    const long long results[] = {a > b ? a : b, a < b ? a : b, a + b, product, a && b,
                                 a || b,        !a != !b,      a & b, a | b,   a ^ b};
    return results[op - MOC_MAX];
}

/* Item i of a rank. Some are 0, and some have their top bit set. */
static MOC_CELL int term(int rank, int i)
{
    return (rank * 3 + i * 5) % (4 + i) - i;
}

#define CHECK_REDUCTIONS(type, datatype, last_op)                      \
    for (MOC_Op op = MOC_MAX; op <= (last_op); op++) {                 \
        type items[4];                                                 \
        for (int i = 0; i < 4; i++)                                    \
            items[i] = (type)term(self->rank, i);                      \
        MOC_Allreduce(MOC_IN_PLACE, items, 4, datatype, op, WORLD);    \
        for (int i = 0; i < 4; i++) {                                  \
            type wanted = (type)term(0, i);                            \
            for (int rank = 1; rank < self->size; rank++)              \
                wanted = (type)model(op, wanted, (type)term(rank, i)); \
            CHECK(items[i] == wanted);                                 \
        }                                                              \
    }

static MOC_CELL void reductions_match_arithmetic(const struct self *self)
{
    CHECK_REDUCTIONS(int8_t, MOC_INT8_T, MOC_BXOR)
    CHECK_REDUCTIONS(unsigned char, MOC_UNSIGNED_CHAR, MOC_PROD)
    CHECK_REDUCTIONS(short, MOC_SHORT, MOC_MIN)
    CHECK_REDUCTIONS(unsigned short, MOC_UNSIGNED_SHORT, MOC_PROD)
    CHECK_REDUCTIONS(int, MOC_INT, MOC_BXOR)
    CHECK_REDUCTIONS(unsigned, MOC_UNSIGNED, MOC_SUM)
    CHECK_REDUCTIONS(long long, MOC_LONG_LONG, MOC_PROD)
    CHECK_REDUCTIONS(float, MOC_FLOAT, MOC_PROD)
    CHECK_REDUCTIONS(double, MOC_DOUBLE, MOC_PROD)
    unsigned long own = self->rank == 1 ? ~0UL : 1, most;
    MOC_Allreduce(&own, &most, 1, MOC_UNSIGNED_LONG, MOC_MAX, WORLD);
    CHECK(most == ~0UL);
}

static MOC_CELL void collectives_stand_apart_and_check_sizes(const struct self *self)
{
    MOC_Request request;
    int numbers[2] = {0, 0}, flag;
    MOC_Barrier(WORLD);
    MOC_Irecv(numbers, 1, MOC_INT, MOC_ANY_SOURCE, MOC_ANY_TAG, WORLD, &request);
    MOC_Barrier(WORLD);
    MOC_Test(&request, &flag, IGNORE);
    CHECK(!flag);
    MOC_Send(&flag, 1, MOC_INT, self->rank, 0, WORLD);
    MOC_Wait(&request, IGNORE);
    CHECK_EQ(MOC_Gather(numbers, 1 + (self->rank == 1), MOC_INT, self->heap, 1, MOC_INT, 0, WORLD),
             self->rank == 0 ? MOC_ERR_TRUNCATE : MOC_SUCCESS);
}

/* The last rank comes to the barrier only when it has seen that the others do not pass it. */
static MOC_CELL void a_barrier_holds_everybody(const struct self *self)
{
    int last = self->size - 1, flag;
    for (int rank = 0; self->rank == last && rank < last; rank++)
        MOC_Ssend(NULL, 0, MOC_INT, rank, 8, WORLD);
    if (self->rank != last)
        MOC_Recv(NULL, 0, MOC_INT, last, 8, WORLD, IGNORE);
    MOC_Iprobe(MOC_ANY_SOURCE, 9, WORLD, &flag, IGNORE);
    CHECK(!flag);
    MOC_Barrier(WORLD);
    if (self->rank != last)
        MOC_Send(NULL, 0, MOC_INT, last, 9, WORLD);
    for (int rank = 0; self->rank == last && rank < last; rank++)
        MOC_Recv(NULL, 0, MOC_INT, MOC_ANY_SOURCE, 9, WORLD, IGNORE);
}

static MOC_CELL void raise_item(int index, void *data)
{
    ((unsigned char *)data)[index] += 2;
}

static MOC_CELL void a_loop_runs_each_index_once(const struct self *self)
{
    double before = MOC_Wtime();
    fill(self->store, 1001, 3);
    MOC_Parallel_for(1000, raise_item, self->store);
    for (int i = 0; i <= 1000; i++)
        CHECK_EQ(self->store[i], (unsigned char)(pattern_byte(3, i) + (i < 1000 ? 2 : 0)));
    while (MOC_Wtime() == before)
        continue;
    CHECK(MOC_Wtime() > before);
}

static MOC_CELL void run_all(const struct self *self)
{
    any_size_moves_between_any_memories(self);
    a_probe_names_the_message_that_is_received(self);
    MOC_Barrier(WORLD);
    a_synchronous_send_waits_for_its_receive(self);
    a_barrier_holds_everybody(self);
    for (int root = 0; root < self->size; root++) {
        blocks_move_to_and_from_a_root(self, root, root % 3 ? 5 * root : 20001);
        sums_reach_a_root(self, root, root % 3 ? root - 1 : 8192 + root);
    }
    reductions_match_arithmetic(self);
    a_loop_runs_each_index_once(self);
    MOC_Comm_set_errhandler(WORLD, MOC_ERRORS_RETURN);
    requests_complete_once(self);
    a_full_queue_is_an_error_and_keeps_its_order(self);
    a_buffer_fills_and_is_used_again(self);
    truncation_is_reported_and_contained(self);
    bad_arguments_get_their_classes(self);
    collectives_stand_apart_and_check_sizes(self);
}

static MOC_CELL void run_cell(const MOC_Cell *cell)
{
    struct self self = self_of(cell);
    CHECK_EQ(MOC_Init(NULL, NULL), MOC_SUCCESS);
    CHECK(cell->store_size == STORE && (uintptr_t)cell->store % 16 == 0 && cell->cells == CELLS);
    CHECK_EQ(self.rank, cell->hosts + cell->host * CELLS + cell->index);
    run_all(&self);
    CHECK_EQ(MOC_Finalize(), MOC_SUCCESS);
}

/* Threads must end without it, since a machine may have nothing but libc. */
static bool has_unwinder(void)
{
#ifdef __CUDACC__
    return true; /* the driver may load what it likes */
#else
    return dlopen("libgcc_s.so.1", RTLD_LAZY | RTLD_NOLOAD) != NULL;
#endif
}

int main(int argc, char **argv)
{
    int hosts, size;
    void *more;
    MOC_Init(&argc, &argv);
    MOC_Comm_size(WORLD, &hosts);
    struct setting *setting = make_setting(CELLS);
    bool had_unwinder = has_unwinder();
    MOC_Start_cells(run_cell, CELLS, STORE, setting);
    struct self self = host_self(hosts, 0);
    CHECK_EQ(self.size, hosts * (1 + CELLS));
    run_all(&self);
    CHECK_EQ(MOC_Alloc_mem(1, &more), MOC_ERR_OTHER);
    CHECK_EQ(MOC_Start_cells(run_cell, 1, 0, NULL), MOC_ERR_OTHER);
    CHECK_EQ(MOC_Join_cells(), MOC_SUCCESS);
    CHECK_EQ(has_unwinder(), had_unwinder);

    MOC_Comm_size(WORLD, &size);
    CHECK_EQ(size, hosts);
    CHECK_EQ(MOC_Barrier(WORLD), MOC_ERR_OTHER);
    CHECK_EQ(MOC_Join_cells(), MOC_ERR_OTHER);
    CHECK_EQ(MOC_Start_cells(run_cell, self.rank ? 1 : 1000000, 0, NULL), MOC_ERR_OTHER);
    CHECK_EQ(MOC_Free_mem(setting), MOC_SUCCESS);
    CHECK_EQ(MOC_Free_mem(&size), MOC_ERR_ARG);
    return MOC_Finalize();
}
