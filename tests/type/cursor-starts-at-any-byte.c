// unit
// What the rest of the library asks of a type, held against the model's type map.
#include "model.h"
#include "unit.h"

#include "base/memory.h"
#include "type/construct.h"
#include "type/external.h"
#include "type/op.h"
#include "type/signature.h"

static const uint32_t handles[] = {
    PC_CHAR, PC_SHORT, PC_INT, PC_DOUBLE, PC_C_DOUBLE_COMPLEX, PC_SHORT_INT, PC_DOUBLE_INT};

static int make_darray(const struct model *m, int order, struct pc_type *old, struct pc_type **type)
{
    const int constants[] = {PC_DISTRIBUTE_NONE, PC_DISTRIBUTE_BLOCK, PC_DISTRIBUTE_CYCLIC};
    int distributions[MOST_DIMENSIONS], dargs[MOST_DIMENSIONS];
    for (int i = 0; i < m->count; i++) {
        distributions[i] = constants[m->distributions[i]];
        dargs[i] = m->lengths[i] ? m->lengths[i] : PC_DEFAULT_DARG;
    }
    return pc_type_create_darray(m->processes, m->rank, m->count, PC_NUMBERS(m->sizes),
                                 distributions, dargs, m->grid, order, old, type, false);
}

static int construct(const struct model *m, struct pc_type **members, struct pc_type **type)
{
    struct pc_numbers lengths = PC_NUMBERS(m->lengths), places = PC_NUMBERS(m->places);
    int order = m->fortran_order ? PC_ORDER_FORTRAN : PC_ORDER_C, length = m->lengths[0];
    struct pc_type *old = members[0];
    switch (m->constructor) {
    case CONTIGUOUS:
        return pc_type_contiguous(m->count, old, type, false);
    case VECTOR:
        return pc_type_vector(m->count, length, m->stride, old, type, false);
    case HVECTOR:
        return pc_type_create_hvector(m->count, length, m->stride, old, type, false);
    case INDEXED:
        return pc_type_indexed(m->count, lengths, places, old, type, false);
    case HINDEXED:
        return pc_type_create_hindexed(m->count, lengths, places, old, type, false);
    case INDEXED_BLOCK:
        return pc_type_create_indexed_block(m->count, length, places, old, type, false);
    case HINDEXED_BLOCK:
        return pc_type_create_hindexed_block(m->count, length, places, old, type, false);
    case STRUCT:
        return pc_type_create_struct(m->count, lengths, places, members, type, false);
    case RESIZED:
        return pc_type_create_resized(old, m->new_lb, m->new_extent, type, false);
    case SUBARRAY:
        return pc_type_create_subarray(m->count, PC_NUMBERS(m->sizes), lengths, places, order, old,
                                       type, false);
    case DARRAY:
        return make_darray(m, order, old, type);
    default:
        return pc_type_contiguous(1, old, type, false);
    }
}

/* `stand_ins`, unless NULL, are used in place of the named types. */
static struct pc_type *make(const struct model *model, struct pc_type *const *stand_ins)
{
    struct pc_type *members[MOST_BLOCKS] = {0}, *type = NULL;
    for (int i = 0; i < model->member_count; i++)
        members[i] = make(model->members[i], stand_ins);
    if (model->constructor != ELEMENT)
        assert_int_equal(construct(model, members, &type), 0);
    else
        type = pc_hold(stand_ins ? stand_ins[model->element]
                                 : pc_builtin_type(handles[model->element]));
    if (!type)
        abort();
    for (int i = 0; i < model->member_count; i++)
        pc_release(members[i]);
    return type;
}

struct sample {
    struct random *random;
    const struct model *model;
    struct pc_type *type;
    int count;
    struct map map;
};

static void for_random_types(enum element only, int rounds, void (*check)(const struct sample *))
{
    struct model_rules rules = {random_stream(only), only};
    for (int round = 0; round < rounds; round++) {
        struct model *model = random_model(&rules, round % 5);
        bool small = model->size < 400 && llabs(model_extent(model)) < 4000;
        int count = random_between(&rules.random, 1, small && round % 2 ? 100 : 4);
        struct sample sample = {&rules.random, model, make(model, NULL), count,
                                model_map(model, count)};
        check(&sample);
        pc_release(sample.type);
        free(sample.map.bytes);
        model_free(model);
    }
}

static struct pc_data data_in(const struct sample *sample, const void *buffer)
{
    return (struct pc_data){base_in(&sample->map, buffer), sample->count, sample->type};
}

static struct pc_run random_range(struct random *random, int64_t size)
{
    int first = random_between(random, 0, (int)size), left = (int)size - first;
    int most = random_between(random, 0, 1) ? left : (int)lesser(left, 20);
    return (struct pc_run){first, random_between(random, 0, most)};
}

static void check_packing(const struct sample *sample)
{
    const struct map *map = &sample->map;
    unsigned char *memory = random_bytes(sample->random, map->span);
    unsigned char *wanted = pc_clone(memory, map->span);
    struct pc_data data = data_in(sample, memory);
    for (int round = 0; round < 6; round++) {
        struct pc_run range = random_range(sample->random, map->size);
        unsigned char *packed = random_bytes(sample->random, range.length);
        if (!map->overlaps) {
            for (int64_t i = 0; i < range.length; i++)
                wanted[map->bytes[range.offset + i]] = packed[i];
            pc_data_unpack(&data, range.offset, packed, range.length);
            assert_true(memcmp(memory, wanted, map->span) == 0);
        }
        pc_data_pack(&data, range.offset, memset(packed, 0, range.length), range.length);
        for (int64_t i = 0; i < range.length; i++)
            assert_int_equal(packed[i], memory[map->bytes[range.offset + i]]);
        free(packed);
    }
    free(memory);
    free(wanted);
}

static void check_runs(const struct sample *sample)
{
    struct pc_data data = data_in(sample, NULL);
    struct pc_run range = random_range(sample->random, sample->map.size), runs[7];
    for (int64_t at = range.offset, end = at + range.length, covered; at < end;) {
        int room = random_between(sample->random, 1, 7);
        int count = pc_data_runs(&data, at, end - at, runs, room, &covered);
        int64_t next = at + covered;
        assert_true(count == room || (count < room && next == end));
        for (int i = 0; i < count; i++) {
            assert_true(i == 0 || runs[i].offset != runs[i - 1].offset + runs[i - 1].length);
            for (int64_t k = 0; k < runs[i].length; k++)
                assert_int_equal(sample->map.base + runs[i].offset + k, sample->map.bytes[at++]);
        }
        assert_int_equal(at, next);
    }
}

static void check_copy(const struct sample *sample)
{
    const struct map *map = &sample->map;
    struct pc_room needed;
    unsigned char *memory = random_bytes(sample->random, map->span);
    struct pc_data data = data_in(sample, memory);
    assert_int_equal(pc_type_room(sample->type, sample->count, &needed), 0);
    void *room = pc_alloc((size_t)needed.bytes);
    struct pc_data copy = {pc_offset(room, needed.base), sample->count, sample->type};
    assert_int_equal((uintptr_t)copy.base % 16, 0);
    pc_data_copy(&copy, &data, map->size);
    for (int64_t i = 0; i < map->size; i++)
        assert_int_equal(*(unsigned char *)pc_offset(copy.base, map->bytes[i] - map->base),
                         memory[map->bytes[i]]);
    struct pc_run span;
    assert_true(pc_data_span(&data, &span));
    assert_true(!map->size || (span.offset == -map->base && span.length == map->span));
    free(memory);
    free(room);
}

/* There and back, through bytes that lie 1 or 2 apart. */
static void check_copy_to_other_type(const struct sample *sample)
{
    const struct map *map = &sample->map;
    int64_t step = random_between(sample->random, 1, 2);
    unsigned char *memory = random_bytes(sample->random, map->span), *back = pc_alloc(map->span);
    unsigned char *bytes = pc_alloc(step * map->size);
    struct pc_data from = data_in(sample, memory), to = data_in(sample, back);
    struct pc_data other = {bytes, map->size, NULL};
    pc_type_create_resized(pc_builtin_type(PC_BYTE), 0, step, &other.type, false);
    pc_data_copy(&other, &from, map->size);
    pc_data_copy(&to, &other, map->size);
    for (int64_t i = 0; i < map->size; i++) {
        assert_int_equal(bytes[step * i], memory[map->bytes[i]]);
        assert_int_equal(back[map->bytes[i]], memory[map->bytes[i]]);
    }
    pc_release(other.type);
    free(memory);
    free(back);
    free(bytes);
}

static void packs_lists_and_copies_any_range(void **state)
{
    (void)state;
    for_random_types(ELEMENTS, 3000, check_packing);
    for_random_types(ELEMENTS, 3000, check_runs);
    for_random_types(ELEMENTS, 1500, check_copy);
    for_random_types(ELEMENTS, 1000, check_copy_to_other_type);
}

/* Whether each element begins after the start, or the end, of the one before. */
static bool is_in_order(const struct model *model, int items, bool after_end)
{
    int64_t least = INT64_MIN;
    for (int64_t i = 0; i < items * model->entry_count; i++) {
        struct entry entry = model->entries[i % model->entry_count];
        int64_t at = i / model->entry_count * model_extent(model) + entry.at;
        if (at < least)
            return false;
        least = at + (after_end ? element_sizes[entry.element] : 0);
    }
    return true;
}

static void check_order(const struct sample *sample)
{
    const struct pc_type *type = sample->type;
    assert_int_equal(type->ascending, is_in_order(sample->model, 1, false));
    assert_int_equal(type->disjoint, is_in_order(sample->model, 1, true));
    assert_int_equal(type->dense, type->disjoint && type->size == type->true_extent);
    if (type->size == 0)
        return;
    assert_int_equal(pc_type_tiles_ascending(type), is_in_order(sample->model, 2, false));
    assert_int_equal(pc_type_tiles_disjoint(type), is_in_order(sample->model, 2, true));
}

static void knows_when_elements_are_in_order(void **state)
{
    (void)state;
    for_random_types(ELEMENTS, 3000, check_order);
}

struct tour {
    const struct model *model;
    int64_t next;
};

static int expect_elements(void *context, struct pc_type *element, int64_t count)
{
    struct tour *tour = context;
    while (count-- > 0) {
        struct entry entry = tour->model->entries[tour->next++ % tour->model->entry_count];
        assert_int_equal(element->entity.object.handle, handles[entry.element]);
    }
    return 0;
}

static void check_elements(const struct sample *sample)
{
    const struct model *model = sample->model;
    int64_t total = sample->count * model->entry_count, bytes = 0;
    for (int64_t i = 0; i < total; i++) {
        int size = element_sizes[model->entries[i % model->entry_count].element];
        assert_int_equal(pc_type_bytes_in(sample->type, i), bytes);
        assert_int_equal(pc_type_elements_in(sample->type, bytes), i);
        assert_int_equal(pc_type_elements_in(sample->type, bytes + size - 1), size > 1 ? -1 : i);
        bytes += size;
    }
    struct pc_run range = random_range(sample->random, total);
    struct tour tour = {model, range.offset};
    pc_type_walk_elements(sample->type, range.offset, range.length, expect_elements, &tour);
    assert_int_equal(tour.next, range.offset + range.length);
}

/* The model's elements are as long in external32 as in memory. */
static void check_external(const struct sample *sample)
{
    const struct map *map = &sample->map;
    const struct model *model = sample->model;
    struct pc_run range = random_range(sample->random, sample->count * model->entry_count);
    int64_t first = pc_type_bytes_in(sample->type, range.offset), at = first;
    int64_t bytes = pc_type_bytes_in(sample->type, range.offset + range.length) - first;
    unsigned char *memory = random_bytes(sample->random, map->span), *external = pc_alloc(bytes);
    unsigned char *back = pc_alloc(map->span), *wanted = pc_alloc(map->span);
    struct pc_data from = data_in(sample, memory), to = data_in(sample, back);
    assert_int_equal(pc_external_pack(&from, range.offset, range.length, external), 0);
    for (int64_t i = range.offset; i < range.offset + range.length; i++) {
        enum element element = model->entries[i % model->entry_count].element;
        for (int k = 0; k < element_sizes[element]; k++) {
            int64_t place = map->bytes[at + (k ^ (element_alignments[element] - 1))];
            assert_int_equal(external[at - first + k], wanted[place] = memory[place]);
        }
        at += element_sizes[element];
    }
    pc_external_unpack(&to, range.offset, range.length, external);
    assert_true(memcmp(back, wanted, map->span) == 0);
    free(memory);
    free(external);
    free(back);
    free(wanted);
}

static void counts_and_converts_any_elements(void **state)
{
    (void)state;
    for_random_types(ELEMENTS, 1000, check_elements);
    for_random_types(ELEMENTS, 1500, check_external);
}

static void assert_same_bounds(const struct pc_type *a, const struct pc_type *b)
{
    assert_true(a->size == b->size && a->lb == b->lb && a->extent == b->extent);
    assert_true(a->true_lb == b->true_lb && a->true_extent == b->true_extent);
}

static int three_times(void *calls, struct pc_type *element, int64_t *size)
{
    ++*(int *)calls;
    *size = 3 * element->size;
    return 0;
}

static void check_rescaling(const struct sample *sample)
{
    struct pc_type *stand_ins[ELEMENTS], *got;
    for (int i = 0; i < ELEMENTS; i++)
        pc_type_contiguous(3 * pc_builtin_type(handles[i])->size, pc_builtin_type(PC_BYTE),
                           &stand_ins[i], false);
    struct pc_type *wanted = make(sample->model, stand_ins);
    int calls = 0;
    assert_int_equal(pc_type_rescale(sample->type, three_times, &calls, &got), 0);
    assert_in_range(calls, 0, SHORT_INT);
    assert_same_bounds(got, wanted);
    pc_release(got);
    pc_release(wanted);
    for (int i = 0; i < ELEMENTS; i++)
        pc_release(stand_ins[i]);
}

static void is_made_again_with_other_sizes(void **state)
{
    (void)state;
    for_random_types(ELEMENTS, 1000, check_rescaling);
}

/* Reducing in place must give what reducing the packed stream gives, and spare the gaps. */
static void check_reduction(const struct sample *sample)
{
    const struct map *map = &sample->map;
    if (map->overlaps || map->size == 0)
        return;
    struct pc_type *basic = pc_type_basic(sample->type);
    struct pc_op *op = pc_builtin_op(basic->class == PC_CLASS_PAIR ? PC_MAXLOC : PC_SUM);
    assert_int_equal(pc_op_check(op, sample->type), 0);
    unsigned char *left = random_bytes(sample->random, map->span), *packed = pc_alloc(map->size);
    unsigned char *right = random_bytes(sample->random, map->span);
    unsigned char *target = pc_clone(right, map->span), *wanted = pc_clone(right, map->span);
    for (int64_t at = 0; at < map->size; at += basic->size)
        pc_op_apply(op, left + map->bytes[at], wanted + map->bytes[at], wanted + map->bytes[at], 1,
                    basic);
    pc_op_apply(op, base_in(map, left), base_in(map, right), base_in(map, right), sample->count,
                sample->type);
    assert_true(memcmp(right, wanted, map->span) == 0);

    struct pc_data from = data_in(sample, left), to = data_in(sample, target);
    int64_t split = random_range(sample->random, map->size / basic->size).offset * basic->size;
    pc_data_pack(&from, 0, packed, map->size);
    pc_op_accumulate(op, packed, &to, 0, split);
    pc_op_accumulate(op, packed + split, &to, split, map->size - split);
    assert_true(memcmp(target, wanted, map->span) == 0);
    free(left);
    free(right);
    free(packed);
    free(target);
    free(wanted);
}

static void reduces_types_of_one_element(void **state)
{
    (void)state;
    for_random_types(INT, 500, check_reduction);
    for_random_types(SHORT_INT, 500, check_reduction);
    for_random_types(DOUBLE_INT, 500, check_reduction);
}

/* Each level holds two of the one below, so nothing may visit every member. */
static void shared_members_cost_nothing(void **state)
{
    (void)state;
    struct pc_type *type = pc_hold(pc_builtin_type(PC_CHAR)), *copy;
    for (int level = 0; level < 55; level++) {
        struct pc_type *members[] = {type, pc_builtin_type(PC_SHORT), type};
        int64_t lengths[] = {1, 1, 1}, places[] = {0, type->extent, type->extent + 4};
        assert_int_equal(
            pc_type_create_struct(3, PC_NUMBERS(lengths), PC_NUMBERS(places), members, &type, true),
            0);
        pc_release(members[0]);
    }
    int64_t covered;
    struct pc_run run;
    pc_data_runs(&(struct pc_data){NULL, 1, type}, type->size - 1, 1, &run, 1, &covered);
    assert_int_equal(run.offset, type->true_extent - 1);
    assert_int_equal(pc_type_elements_in(type, type->size - 1), (1LL << 56) - 2);
    assert_int_equal(pc_type_rescale(type, pc_external_sizer, NULL, &copy), 0);
    assert_int_equal(copy->size, type->size);
    pc_release(copy);
    struct pc_room room;
    assert_int_equal(pc_type_room(type, 1000, &room), PC_ERR_COUNT);
    assert_int_equal(pc_type_bytes_in(type, INT64_MAX), -1);
    pc_release(type);
}

int main(void)
{
    pc_types_start();
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(packs_lists_and_copies_any_range),
        cmocka_unit_test(knows_when_elements_are_in_order),
        cmocka_unit_test(counts_and_converts_any_elements),
        cmocka_unit_test(is_made_again_with_other_sizes),
        cmocka_unit_test(reduces_types_of_one_element),
        cmocka_unit_test(shared_members_cost_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
