/* Buffers with gaps, filled from one table of noise, and their datatypes. */
#pragma once

#include "check.h"
#include "random.h"

enum { LONGEST = 3 << 20, SHIFTS = 1 << 16, MOST_BLOCKS = 20000, GAP = 3, GUARD = 64 };

static unsigned char noise[LONGEST + SHIFTS];

static void make_noise(void)
{
    struct random random = random_stream(0);
    for (size_t at = 0; at < sizeof noise; at += sizeof(uint64_t))
        memcpy(noise + at, &(uint64_t){random_bits(&random)}, sizeof(uint64_t));
}

/* Room for `bytes`, in blocks with a gap after each, and then a guard. It starts as zeros. */
struct buffer {
    unsigned char *memory;
    int bytes, block; /* a block of 0 means no gaps */
    bool is_from_mpi;
};

static size_t span_of(const struct buffer *buffer)
{
    return (size_t)buffer->bytes + GUARD +
           (size_t)(buffer->block ? buffer->bytes / buffer->block * GAP : 0);
}

static struct buffer new_buffer(struct random *random, int bytes)
{
    static const int blocks[] = {0, 0, 0, 0, 0, 0, 0, 1, 8, 24, 1000, 40000};
    struct buffer buffer = {.bytes = bytes};
    buffer.block = blocks[random_between(random, 0, COUNT_OF(blocks) - 1)];
    if (buffer.block && bytes / buffer.block > MOST_BLOCKS)
        buffer.block = 1 + bytes / MOST_BLOCKS;
    buffer.is_from_mpi = random_between(random, 0, 15) == 0;
    if (buffer.is_from_mpi) {
        MPI_Alloc_mem((MPI_Aint)span_of(&buffer), MPI_INFO_NULL, &buffer.memory);
        memset(buffer.memory, 0, span_of(&buffer));
    } else {
        buffer.memory = allocate(span_of(&buffer));
    }
    return buffer;
}

static void free_buffer(struct buffer *buffer)
{
    if (buffer->is_from_mpi)
        MPI_Free_mem(buffer->memory);
    else
        free(buffer->memory);
}

static void fill(const struct buffer *buffer, int shift, int bytes)
{
    int block = buffer->block ? buffer->block : bytes;
    unsigned char *to = buffer->memory;
    for (int at = 0; at < bytes; at += block, to += block + GAP)
        memcpy(to, noise + shift + at, (size_t)(bytes - at < block ? bytes - at : block));
}

/* True if it is as `fill` would leave it, gaps and guard included. */
static bool is_filled(const struct buffer *buffer, int shift, int bytes)
{
    struct buffer model = *buffer;
    model.memory = allocate(span_of(buffer));
    fill(&model, shift, bytes);
    bool is_same = memcmp(model.memory, buffer->memory, span_of(buffer)) == 0;
    free(model.memory);
    return is_same;
}

struct description {
    int count;
    MPI_Datatype type;
};

static struct description describe(const struct buffer *buffer)
{
    if (!buffer->block)
        return (struct description){buffer->bytes, MPI_BYTE};
    int whole = buffer->bytes / buffer->block, stride = buffer->block + GAP;
    MPI_Datatype parts[] = {MPI_DATATYPE_NULL, MPI_BYTE}, type;
    MPI_Type_vector(whole, buffer->block, stride, MPI_BYTE, &parts[0]);
    MPI_Type_create_struct(2, (int[]){1, buffer->bytes % buffer->block},
                           (MPI_Aint[]){0, (MPI_Aint)whole * stride}, parts, &type);
    MPI_Type_free(&parts[0]);
    MPI_Type_commit(&type);
    return (struct description){1, type};
}

/* An operation that is under way must keep its type alive. */
static void forget(struct description *description)
{
    if (description->type != MPI_BYTE)
        MPI_Type_free(&description->type);
}
