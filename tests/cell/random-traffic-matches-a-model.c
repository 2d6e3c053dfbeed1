// ranks: 1 2 3
// threads
/* Every rank draws the same list of messages for a round. The model is that list: a receive must
 * get the first message of its source that is still in it, and that its tag matches. */
#include "cells.h"

enum { ROUNDS = 24, MESSAGES = 60, TAGS = 3, BUDGET = 600000 /* bytes in a round */ };

struct message {
    int source, dest, tag, size;
    bool received;
    unsigned char *in;
};

struct round {
    struct message messages[MESSAGES];
    MOC_Request requests[2 * MESSAGES];
    MOC_Status statuses[2 * MESSAGES];
    int number, pending;
    uint64_t random;
    int store_used, heap_used;
};

static MOC_CELL int below(uint64_t *state, int bound)
{
    *state = *state * 6364136223846793005U + 1442695040888963407U;
    return (int)((*state >> 33) % (unsigned)bound);
}

static MOC_CELL void draw(const struct self *self, struct round *round, int number)
{
    const int bounds[] = {1, 48, 48, 600, 600, 12000, 12000, 200000};
    uint64_t shared = self->seed * 1000003 + (uint64_t)number;
    int crowd = number % 3 ? self->size : 2, first = below(&shared, self->size);
    for (int i = 0, left = BUDGET; i < MESSAGES; i++) {
        struct message *message = &round->messages[i];
        message->source = below(&shared, self->size);
        message->dest = (first + below(&shared, crowd)) % self->size;
        message->tag = below(&shared, TAGS);
        message->size = below(&shared, bounds[below(&shared, 8)]) % left;
        message->received = message->dest != self->rank;
        left -= message->size;
    }
    round->number = number;
    round->random = shared + (uint64_t)self->rank;
    round->pending = round->store_used = 0;
    round->heap_used = sizeof *round;
}

/* In the local store or in main memory, at any alignment. */
static MOC_CELL unsigned char *place(const struct self *self, struct round *round, int size)
{
    bool local = below(&round->random, 2) && round->store_used + size + 32 <= STORE;
    int *used = local ? &round->store_used : &round->heap_used;
    int start = *used + below(&round->random, 16);
    *used = start + size + 1;
    return (local ? self->store : self->heap) + start;
}

static MOC_CELL void send_all(const struct self *self, struct round *round, bool may_block)
{
    for (int i = 0; i < MESSAGES; i++) {
        const struct message *m = &round->messages[i];
        if (m->source != self->rank)
            continue;
        unsigned char *out = place(self, round, m->size);
        int way = below(&round->random, may_block ? 4 : 2);
        fill(out, m->size, round->number * MESSAGES + i);
        if (way == 0) {
            MOC_Isend(out, m->size, MOC_BYTE, m->dest, m->tag, WORLD,
                      &round->requests[round->pending++]);
            continue;
        }
        if (way == 1)
            MOC_Bsend(out, m->size, MOC_BYTE, m->dest, m->tag, WORLD);
        else if (way == 2)
            MOC_Send(out, m->size, MOC_BYTE, m->dest, m->tag, WORLD);
        else
            MOC_Ssend(out, m->size, MOC_BYTE, m->dest, m->tag, WORLD);
        out[m->size / 2] = 0;
    }
}

static MOC_CELL void check_against_model(struct round *round, int tag, const MOC_Status *status,
                                         const unsigned char *in)
{
    int i = 0;
    while (i < MESSAGES &&
           (round->messages[i].received || round->messages[i].source != status->MOC_SOURCE ||
            (tag != MOC_ANY_TAG && round->messages[i].tag != tag)))
        i++;
    CHECK(i < MESSAGES);
    struct message *message = &round->messages[i];
    message->received = true;
    CHECK_EQ(status->MOC_TAG, message->tag);
    CHECK_EQ(status->message_size, message->size);
    CHECK(holds(in, message->size, round->number * MESSAGES + i));
}

static MOC_CELL void receive_one(const struct self *self, struct round *round, int source, int tag)
{
    MOC_Status probed, status;
    MOC_Request request;
    int way = below(&round->random, 4), flag = 0, room = BUDGET;
    unsigned char *in = self->heap + HEAP / 2;
    if (way == 2)
        MOC_Probe(source, tag, WORLD, &probed);
    while (way == 3 && !flag)
        MOC_Iprobe(source, tag, WORLD, &flag, &probed);
    if (way >= 2)
        in = place(self, round, room = (int)probed.message_size);
    if (way == 1)
        MOC_Irecv(in, room, MOC_BYTE, source, tag, WORLD, &request);
    else
        MOC_Recv(in, room, MOC_BYTE, source, tag, WORLD, &status);
    while (way == 1 && !flag)
        MOC_Test(&request, &flag, &status);
    CHECK(way < 2 || status.mid == probed.mid);
    CHECK(source == MOC_ANY_SOURCE || status.MOC_SOURCE == source);
    check_against_model(round, tag, &status, in);
}

static MOC_CELL void send_first(const struct self *self, struct round *round)
{
    send_all(self, round, false);
    for (int looked = 0, i = 0; looked < MESSAGES; i = (i + 7) % MESSAGES) {
        const struct message *m = &round->messages[i];
        looked = m->received ? looked + 1 : 0;
        if (m->received)
            continue;
        int source = below(&round->random, 3) ? m->source : MOC_ANY_SOURCE;
        receive_one(self, round, source, below(&round->random, 3) ? m->tag : MOC_ANY_TAG);
    }
    MOC_Waitall(round->pending, round->requests, MOC_STATUSES_IGNORE);
}

static MOC_CELL void post_first(const struct self *self, struct round *round)
{
    for (int i = 0; i < MESSAGES; i++) {
        struct message *m = &round->messages[i];
        if (m->dest != self->rank)
            continue;
        m->in = place(self, round, m->size);
        MOC_Irecv(m->in, m->size, MOC_BYTE, m->source,
                  below(&round->random, 2) ? m->tag : MOC_ANY_TAG, WORLD,
                  &round->requests[round->pending++]);
    }
    send_all(self, round, true);
    MOC_Waitall(round->pending, round->requests, round->statuses);
    for (int i = 0, posted = 0; i < MESSAGES; i++)
        if (round->messages[i].dest == self->rank)
            check_against_model(round, MOC_ANY_TAG, &round->statuses[posted++],
                                round->messages[i].in);
}

static MOC_CELL void run_rounds(const struct self *self)
{
    struct round *round = (struct round *)self->heap;
    void *space = self->heap + (size_t)HEAP / 4 * 3;
    int size = BUDGET + MESSAGES * MOC_BSEND_OVERHEAD;
    for (int number = 0; number < ROUNDS; number++) {
        draw(self, round, number);
        MOC_Buffer_attach(space, size);
        if (number % 2)
            post_first(self, round);
        else
            send_first(self, round);
        MOC_Buffer_detach(&space, &size);
        MOC_Barrier(WORLD);
    }
}

static MOC_CELL void run_cell(const MOC_Cell *cell)
{
    struct self self = self_of(cell);
    run_rounds(&self);
}

int main(int argc, char **argv)
{
    int rank, hosts;
    MOC_Init(&argc, &argv);
    MOC_Comm_rank(WORLD, &rank);
    MOC_Comm_size(WORLD, &hosts);
    int cells = rank == 0 ? 4 : hosts == 3 && rank == 1 ? 0 : 2;
    struct setting *setting = make_setting(cells);
    uint64_t seed = setting->seed;
    MOC_Start_cells(run_cell, cells, STORE, setting);
    struct self self = host_self(hosts, seed);
    run_rounds(&self);
    MOC_Join_cells();
    MOC_Free_mem(setting);
    return MOC_Finalize();
}
