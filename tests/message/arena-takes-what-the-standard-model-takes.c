// unit
#include "message/arena.h"
#include "random.h"
#include "unit.h"

#include <string.h>

enum { STEPS = 4000, GUARD = 32 };

struct message {
    int64_t start, end; /* in the model */
    void *block;        /* in the arena; NULL once it is sent */
    int bytes;
};

/* The standard's model: a circular queue, from which only the oldest entries are removed. */
struct model {
    struct message messages[STEPS];
    int head, tail;
    int64_t size;
};

/* Where the model would put an entry, or -1. */
static int64_t model_place(struct model *model, int64_t length)
{
    while (model->head < model->tail && !model->messages[model->head].block)
        model->head++;
    if (model->head == model->tail)
        return length <= model->size ? 0 : -1;
    int64_t first = model->messages[model->head].start, last = model->messages[model->tail - 1].end;
    if (last <= first)
        return last + length <= first ? last : -1;
    if (last + length <= model->size)
        return last;
    return length <= first ? 0 : -1;
}

static void send_one(struct pc_arena *arena, struct model *model, int index)
{
    struct message *message = &model->messages[index];
    if (!message->block)
        return;
    for (int at = 0; at < message->bytes; at++)
        if (((unsigned char *)message->block)[at] != index % 255)
            fail_msg("byte %d of message %d has changed", at, index);
    pc_arena_give_back(arena, message->block);
    message->block = NULL;
}

static void run(struct random *random, int overhead)
{
    static struct model model;
    int size = random_between(random, overhead, 20000), skew = random_between(random, 0, 15);
    unsigned char *memory = test_calloc(1, (size_t)size + GUARD);
    struct pc_arena arena;
    model = (struct model){.size = size};
    pc_arena_init(&arena, memory + skew, size);
    int64_t room = pc_arena_room(&arena);
    for (int step = 0; step < STEPS; step++) {
        int bytes = random_between(random, 0, (size - overhead) >> random_between(random, 0, 6));
        int64_t start = model_place(&model, bytes + overhead);
        if (start >= 0) {
            struct message *message = &model.messages[model.tail];
            *message = (struct message){start, start + bytes + overhead, NULL, bytes};
            assert_true(bytes <= pc_arena_room(&arena));
            pc_arena_take(&arena, bytes, &message->block);
            memset(message->block, model.tail++ % 255, (size_t)bytes);
        } else {
            send_one(&arena, &model, random_between(random, model.head, model.tail - 1));
        }
    }
    for (int index = model.head; index < model.tail; index++)
        send_one(&arena, &model, index);
    assert_int_equal(pc_arena_room(&arena), room);
    assert_ptr_equal(arena.free_blocks.next, arena.free_blocks.previous);
    for (int at = 0; at < size + GUARD; at++)
        assert_true(memory[at] == 0 || (at >= skew && at < skew + size));
    test_free(memory);
}

static void takes_whatever_the_model_takes(void **state)
{
    (void)state;
    for (uint64_t stream = 0; stream < 60; stream++) {
        struct random random = random_stream(stream);
        run(&random, stream % 2 ? 96 : 512);
    }
}

static void scattered_free_space_is_moved_together(void **state)
{
    enum { BLOCKS = 8, BYTES = 1000 };
    static char space[BLOCKS * (BYTES + PC_ARENA_OVERHEAD)];
    char wanted[BYTES];
    void *blocks[BLOCKS], *large;
    struct pc_arena arena;
    (void)state;
    pc_arena_init(&arena, space, sizeof space);
    for (int i = 0; i < BLOCKS; i++) {
        pc_arena_take(&arena, BYTES, &blocks[i]);
        memset(blocks[i], i, BYTES);
    }
    for (int i = 0; i < BLOCKS; i += 2)
        pc_arena_give_back(&arena, blocks[i]);
    int64_t room = pc_arena_room(&arena);
    assert_true(room >= (int64_t)BLOCKS / 2 * BYTES);
    pc_arena_take(&arena, room, &large);
    memset(large, -1, (size_t)room);
    assert_true(pc_arena_room(&arena) < 0);
    for (int i = 1; i < BLOCKS; i += 2) {
        memset(wanted, i, BYTES);
        assert_memory_equal(blocks[i], wanted, BYTES);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(takes_whatever_the_model_takes),
                                       cmocka_unit_test(scattered_free_space_is_moved_together)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
