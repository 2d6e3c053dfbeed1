// unit
#include "base/copy.h"
#include "base/handle.h"
#include "base/map.h"
#include "base/spares.h"
#include "random.h"
#include "unit.h"

static void map_agrees_with_an_array(void **state)
{
    enum { KEYS = 700 };
    static char values[KEYS];
    void *model[KEYS] = {0};
    struct pc_map map = {0};
    struct random random = random_stream(0);
    (void)state;
    for (int step = 0; step < 200000; step++) {
        int index = random_between(&random, 0, step / 10000 % 2 ? KEYS - 1 : 20);
        uint64_t key = (uint64_t)(index % 27) << 32 | (uint64_t)(index / 27) << 16;
        assert_ptr_equal(pc_map_get(&map, key), model[index]);
        if (random_between(&random, 0, 1)) {
            model[index] = &values[random_between(&random, 0, KEYS - 1)];
            pc_map_put(&map, key, model[index]);
        } else {
            model[index] = NULL;
            pc_map_remove(&map, key);
        }
    }
    size_t present = 0;
    for (int index = 0; index < KEYS; index++)
        present += model[index] != NULL;
    assert_int_equal(map.count, present);
    pc_map_clear(&map);
}

static void old_handles_find_nothing_and_a_full_table_recovers(void **state)
{
    enum { SLOTS = 2048 };
    static struct pc_handles table = PC_HANDLES(0x80000000, 3, 11);
    static char items[SLOTS];
    uint32_t handles[SLOTS];
    (void)state;
    for (int i = 0; i < SLOTS; i++)
        handles[i] = pc_handle_add(&table, &items[i]);
    assert_true(pc_handles_are_full(&table));
    assert_int_equal(pc_handle_add(&table, items), 0);
    for (int reuse = 0; reuse < 20; reuse++) {
        uint32_t old = handles[1500];
        pc_handle_remove(&table, old);
        assert_null(pc_handle_find(&table, old));
        handles[1500] = pc_handle_add(&table, &items[1500]);
        assert_null(pc_handle_find(&table, old));
    }
    for (int i = 0; i < SLOTS; i++) {
        assert_ptr_equal(pc_handle_find(&table, handles[i]), &items[i]);
        assert_null(pc_handle_find(&table, handles[i] ^ 0x40000000));
    }
}

static void spare_blocks_never_overlap(void **state)
{
    enum { BLOCKS = 300, SIZE = 100 };
    static struct pc_spares spares = {.size = SIZE};
    unsigned char *blocks[BLOCKS] = {0};
    struct random random = random_stream(1);
    (void)state;
    for (int step = 0; step < 11 * BLOCKS; step++) {
        bool is_last_round = step >= 10 * BLOCKS;
        int index = is_last_round ? step % BLOCKS : random_between(&random, 0, BLOCKS - 1);
        if (blocks[index]) {
            for (int at = 0; at < SIZE; at++)
                assert_int_equal(blocks[index][at], index % 251);
            pc_spare_give_back(&spares, blocks[index]);
            blocks[index] = NULL;
        } else if (!is_last_round) {
            blocks[index] = memset(pc_spare_take(&spares), index % 251, SIZE);
            assert_true(!PC_SPARES_ARE_KEPT || (uintptr_t)blocks[index] % PC_CACHE_LINE == 0);
        }
    }
}

static void copy_moves_exactly_its_bytes(void **state)
{
    char from[100], to[102], wanted[102];
    (void)state;
    for (size_t bytes = 0; bytes < sizeof from; bytes++) {
        from[bytes] = (char)(bytes + 1);
        memset(to, 0, sizeof to);
        memset(wanted, 0, sizeof wanted);
        memcpy(wanted + 1, from, bytes);
        pc_copy(to + 1, from, bytes);
        assert_memory_equal(to, wanted, sizeof to);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(map_agrees_with_an_array),
        cmocka_unit_test(old_handles_find_nothing_and_a_full_table_recovers),
        cmocka_unit_test(spare_blocks_never_overlap),
        cmocka_unit_test(copy_moves_exactly_its_bytes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
