// ranks: 1 2 3
// env: PARCELL_SINGLE_COPY=off
// env: PARCELL_PRETEND_HOSTS=2
/* Each origin has a slice of each target to itself, and keeps a model of it. */
#include "random.h"
#include "windows.h"

enum { SLICE = 160 * 1024, ROUNDS = 48, MOST_STEPS = 4, MOST_RANKS = 3 };
enum mode { FENCE, POST_START, LOCK, LOCK_ALL, MODES };
enum verb { PUT, GET, ACCUMULATE, GET_ACCUMULATE, FETCH_AND_OP, COMPARE_AND_SWAP };

struct element {
    MPI_Datatype type;
    int extent, value_bytes, index_at; /* index_at is 0 unless it is a pair */
    bool integer;
    MPI_Op ops[3];
};

/* Some elements, their offsets, and a datatype for them. */
struct shape {
    int elements, count, span;
    int *offsets;
    MPI_Datatype type;
};

struct buffer {
    struct shape shape;
    char *memory, *expected;
};

struct step {
    struct buffer origin, result;
    unsigned char compare[8];
    MPI_Request request;
};

static struct random draws;
static const struct element *element;
static char model[MOST_RANKS][SLICE];
static struct step steps[MOST_RANKS * MOST_STEPS];
static int step_count;

static int between(int least, int most)
{
    return random_between(&draws, least, most);
}

/* Small bytes make finite floating-point numbers, however they are aligned. */
static void scribble(char *memory, int bytes)
{
    uint64_t bits = 0;
    for (int i = 0; i < bytes; i++, bits >>= 8) {
        bits = i % 8 ? bits : random_bits(&draws);
        memory[i] = (char)(0x20 | (bits & 0x1f));
    }
}

static void make_vector(struct shape *shape)
{
    int block = between(1, 3);
    while (shape->elements % block)
        block--;
    int blocks = shape->elements / block, step = (block + between(0, 1)) * element->extent;
    int first = between(0, 1) ? 0 : (blocks - 1) * step, stride = first ? -step : step;
    for (int i = 0; i < shape->elements; i++)
        shape->offsets[i] = first + i / block * stride + i % block * element->extent;
    shape->span = blocks * step;
    MPI_Datatype vector;
    MPI_Type_create_hvector(blocks, block, stride, element->type, &vector);
    MPI_Type_create_hindexed_block(1, 1, &(MPI_Aint){first}, vector, &shape->type);
    MPI_Type_free(&vector);
}

static void make_list(struct shape *shape)
{
    int *lengths = allocate(shape->elements * sizeof *lengths), blocks = 0;
    MPI_Aint *places = allocate(shape->elements * sizeof *places);
    int longest = between(0, 1) ? 4 : shape->elements;
    shape->span = 0;
    for (int left = shape->elements; left > 0; left -= lengths[blocks++]) {
        lengths[blocks] = between(1, left < longest ? left : longest);
        places[blocks] = shape->span + between(0, 1) * element->extent;
        shape->span = (int)places[blocks] + lengths[blocks] * element->extent;
    }
    bool backwards = between(0, 1);
    for (int block = 0, i = 0; block < blocks; block++) {
        if (backwards)
            places[block] =
                shape->span - places[block] - (MPI_Aint)lengths[block] * element->extent;
        for (int k = 0; k < lengths[block]; k++)
            shape->offsets[i++] = (int)places[block] + k * element->extent;
    }
    MPI_Type_create_hindexed(blocks, lengths, places, element->type, &shape->type);
    free(lengths);
    free(places);
}

static struct shape make_shape(int elements, bool plain)
{
    struct shape shape = {elements, 1, 0, allocate(elements * sizeof(int)), element->type};
    int kind = plain || elements == 0 ? 0 : between(0, 3);
    if (kind == 1) {
        make_vector(&shape);
    } else if (kind == 2) {
        make_list(&shape);
    } else {
        int step = kind == 3 ? 2 * element->extent : element->extent;
        for (int i = 0; i < elements; i++)
            shape.offsets[i] = i * step;
        shape.count = elements;
        shape.span = elements * step;
        if (kind == 3)
            MPI_Type_create_resized(element->type, 0, step, &shape.type);
    }
    MPI_Type_commit(&shape.type);
    return shape;
}

/* The library must not need a type after the call that it was passed to. */
static void free_type(struct shape *shape)
{
    if (shape->type != element->type)
        MPI_Type_free(&shape->type);
}

static struct buffer make_buffer(int elements, bool plain)
{
    struct shape shape = make_shape(elements, plain);
    struct buffer buffer = {shape, allocate(shape.span), allocate(shape.span)};
    scribble(buffer.memory, shape.span);
    memcpy(buffer.expected, buffer.memory, shape.span);
    return buffer;
}

static void check_buffer(struct buffer *buffer)
{
    CHECK(memcmp(buffer->memory, buffer->expected, buffer->shape.span) == 0);
    free(buffer->memory);
    free(buffer->expected);
    free(buffer->shape.offsets);
}

static void copy_element(char *to, const char *from)
{
    memcpy(to, from, element->value_bytes);
    if (element->index_at)
        memcpy(to + element->index_at, from + element->index_at, sizeof(int));
}

static void update_model(const struct step *step, const struct shape *shape, char *there, MPI_Op op)
{
    for (int i = 0; i < step->result.shape.elements; i++)
        copy_element(step->result.expected + step->result.shape.offsets[i],
                     there + shape->offsets[i]);
    for (int i = 0; i < step->origin.shape.elements && op != MPI_NO_OP; i++) {
        _Alignas(16) char left[16] = {0}, right[16] = {0};
        copy_element(left, step->origin.memory + step->origin.shape.offsets[i]);
        copy_element(right, there + shape->offsets[i]);
        if (op != MPI_REPLACE)
            MPI_Reduce_local(left, right, 1, element->type, op);
        copy_element(there + shape->offsets[i], op == MPI_REPLACE ? left : right);
    }
}

#define BUFFER(buffer) (buffer).memory, (buffer).shape.count, (buffer).shape.type
#define ORIGIN BUFFER(step->origin)
#define RESULT BUFFER(step->result)
#define TARGET rank, disp, shape->count, shape->type

static int call(enum verb verb, int form, struct step *step, int rank, MPI_Aint disp,
                const struct shape *shape, MPI_Op op, MPI_Win win)
{
    MPI_Request *request = &step->request;
    switch (verb) {
    case PUT:
        return form == 0   ? MPI_Put(ORIGIN, TARGET, win)
               : form == 1 ? MPI_Put_c(ORIGIN, TARGET, win)
               : form == 2 ? MPI_Rput(ORIGIN, TARGET, win, request)
                           : MPI_Rput_c(ORIGIN, TARGET, win, request);
    case GET:
        return form == 0   ? MPI_Get(RESULT, TARGET, win)
               : form == 1 ? MPI_Get_c(RESULT, TARGET, win)
               : form == 2 ? MPI_Rget(RESULT, TARGET, win, request)
                           : MPI_Rget_c(RESULT, TARGET, win, request);
    case ACCUMULATE:
        return form == 0   ? MPI_Accumulate(ORIGIN, TARGET, op, win)
               : form == 1 ? MPI_Accumulate_c(ORIGIN, TARGET, op, win)
               : form == 2 ? MPI_Raccumulate(ORIGIN, TARGET, op, win, request)
                           : MPI_Raccumulate_c(ORIGIN, TARGET, op, win, request);
    case GET_ACCUMULATE:
        return form == 0   ? MPI_Get_accumulate(ORIGIN, RESULT, TARGET, op, win)
               : form == 1 ? MPI_Get_accumulate_c(ORIGIN, RESULT, TARGET, op, win)
               : form == 2 ? MPI_Rget_accumulate(ORIGIN, RESULT, TARGET, op, win, request)
                           : MPI_Rget_accumulate_c(ORIGIN, RESULT, TARGET, op, win, request);
    case FETCH_AND_OP:
        return MPI_Fetch_and_op(step->origin.memory, step->result.memory, element->type, rank, disp,
                                op, win);
    default:
        return MPI_Compare_and_swap(step->origin.memory, step->compare, step->result.memory,
                                    element->type, rank, disp, win);
    }
}

static MPI_Op choose_op(enum verb verb, struct step *step, const char *there)
{
    if (verb == PUT || verb == GET)
        return verb == PUT ? MPI_REPLACE : MPI_NO_OP;
    if (verb == COMPARE_AND_SWAP) {
        int differs = between(0, 1);
        memcpy(step->compare, there, element->extent);
        step->compare[between(0, element->extent - 1)] ^= (unsigned char)differs;
        return differs ? MPI_NO_OP : MPI_REPLACE;
    }
    int choice = between(0, verb == ACCUMULATE ? 3 : 4);
    return choice == 4 ? MPI_NO_OP : choice == 3 ? MPI_REPLACE : element->ops[choice];
}

static void operate(const struct window *w, enum verb verb, int rank, int shift, bool passive)
{
    bool one = verb >= FETCH_AND_OP;
    int most = (SLICE / 2 - 64) / element->extent, size = between(0, 9);
    int elements = one ? 1 : between(0, size < 4 ? 3 : size < 9 ? 700 : most);
    int written = verb == GET ? 0 : one || between(0, 4) ? elements : between(0, elements);
    struct step *step = &steps[step_count++];
    step->origin = make_buffer(written, one);
    step->result = make_buffer(verb == PUT || verb == ACCUMULATE ? 0 : elements, one);
    step->request = MPI_REQUEST_NULL;
    struct shape shape = make_shape(elements, one);
    int at = shift + between(0, 2) * element->extent;
    MPI_Op op = choose_op(verb, step, model[rank] + at);
    update_model(step, &shape, model[rank] + at, op);

    MPI_Aint disp = w->starts[rank] + (MPI_Aint)world_rank() * SLICE + at;
    CHECK_EQ(call(verb, between(0, passive ? 3 : 1), step, rank, disp, &shape, op, w->win), 0);
    free_type(&step->origin.shape);
    free_type(&step->result.shape);
    free_type(&shape);
    free(shape.offsets);
}

static void check_steps(int first)
{
    for (; step_count > first; step_count--) {
        struct step *step = &steps[step_count - 1];
        MPI_Wait(&step->request, MPI_STATUS_IGNORE);
        check_buffer(&step->origin);
        check_buffer(&step->result);
    }
}

/* Accumulates follow one another unsynchronised. A put or a get needs a flush on each side. */
static void visit(const struct window *w, int rank, int shift, bool passive)
{
    int last_verb = element->integer ? COMPARE_AND_SWAP : FETCH_AND_OP;
    for (int i = 0; i < MOST_STEPS; i++) {
        enum verb verb = between(passive || i == 0 ? PUT : ACCUMULATE, last_verb);
        int first = step_count;
        if (verb <= GET && i > 0)
            MPI_Win_flush(rank, w->win);
        operate(w, verb, rank, shift, passive);
        if (passive && between(0, 2) == 0) {
            if (steps[first].request == MPI_REQUEST_NULL)
                CHECK_EQ(i % 2 ? MPI_Win_flush_local(rank, w->win)
                               : MPI_Win_flush_local_all(w->win),
                         MPI_SUCCESS);
            check_steps(first);
        }
        if (verb <= GET && !passive)
            return;
        if (verb <= GET)
            CHECK_EQ(i % 2 ? MPI_Win_flush(rank, w->win) : MPI_Win_flush_all(w->win), MPI_SUCCESS);
    }
}

static void run_epoch(const struct window *w, enum mode mode, int shift)
{
    MPI_Group all;
    MPI_Win_get_group(w->win, &all);
    if (mode == FENCE)
        MPI_Win_fence(MPI_MODE_NOPRECEDE, w->win);
    if (mode == POST_START) {
        MPI_Win_post(all, 0, w->win);
        MPI_Win_start(all, 0, w->win);
    }
    if (mode == LOCK_ALL)
        MPI_Win_lock_all(0, w->win);
    for (int rank = 0; rank < world_size(); rank++) {
        if (mode == LOCK)
            MPI_Win_lock(between(0, 1) ? MPI_LOCK_SHARED : MPI_LOCK_EXCLUSIVE, rank, 0, w->win);
        visit(w, rank, shift, mode >= LOCK);
        if (mode == LOCK)
            MPI_Win_unlock(rank, w->win);
    }
    if (mode == FENCE)
        MPI_Win_fence(between(0, 1) * MPI_MODE_NOSTORE, w->win);
    if (mode == POST_START) {
        MPI_Win_complete(w->win);
        int over = between(0, 1) && MPI_Win_wait(w->win) == MPI_SUCCESS;
        while (!over)
            MPI_Win_test(w->win, &over);
    }
    if (mode == LOCK_ALL)
        MPI_Win_unlock_all(w->win);
    if (mode >= LOCK)
        MPI_Barrier(MPI_COMM_WORLD);
    MPI_Group_free(&all);
}

static void run_round(const struct window *w, enum mode mode)
{
    static char seen[MOST_RANKS][SLICE], wanted[MOST_RANKS][SLICE];
    size_t bytes = (size_t)world_size() * SLICE;
    scribble(model[0], (int)bytes);
    MPI_Alltoall(model, SLICE, MPI_BYTE, w->memory, SLICE, MPI_BYTE, MPI_COMM_WORLD);
    MPI_Barrier(MPI_COMM_WORLD);
    run_epoch(w, mode, between(0, 1) ? 0 : between(1, 15));
    memcpy(seen, w->memory, bytes); /* before any other call could finish what the epoch left */
    check_steps(0);
    MPI_Alltoall(model, SLICE, MPI_BYTE, wanted, SLICE, MPI_BYTE, MPI_COMM_WORLD);
    if (memcmp(seen, wanted, bytes) != 0)
        FAIL("flavor %d, mode %d: the window differs from its model", w->flavor, mode);
}

int main(void)
{
    const struct element elements[] = {
        {MPI_UINT8_T, 1, 1, 0, true, {MPI_SUM, MPI_BXOR, MPI_MAX}},
        {MPI_UINT16_T, 2, 2, 0, true, {MPI_SUM, MPI_PROD, MPI_LAND}},
        {MPI_INT, 4, 4, 0, true, {MPI_SUM, MPI_MIN, MPI_BAND}},
        {MPI_INT64_T, 8, 8, 0, true, {MPI_SUM, MPI_BOR, MPI_MAX}},
        {MPI_DOUBLE, 8, 8, 0, false, {MPI_SUM, MPI_MIN, MPI_MAX}},
        {MPI_C_DOUBLE_COMPLEX, 16, 16, 0, false, {MPI_SUM, MPI_SUM, MPI_SUM}},
        {MPI_DOUBLE_INT, 16, 8, 8, false, {MPI_MAXLOC, MPI_MINLOC, MPI_MAXLOC}},
        {MPI_SHORT_INT, 8, 2, 4, false, {MPI_MAXLOC, MPI_MINLOC, MPI_MINLOC}},
    };
    MPI_Init(NULL, NULL);
    draws = random_stream(world_rank());
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        struct window w = open_window(flavor, (MPI_Aint)world_size() * SLICE);
        for (int round = 0; round < ROUNDS; round++) {
            element = &elements[between(0, COUNT_OF(elements) - 1)];
            run_round(&w, round % MODES);
        }
        close_window(&w);
    }
    MPI_Finalize();
    return 0;
}
