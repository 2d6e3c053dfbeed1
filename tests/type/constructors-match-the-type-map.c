// ranks: 1
// Random nested types have the bounds, the packed bytes and the contents that the model gives.
#include "make.h"

static void check_bounds(const struct model *model, MPI_Datatype type)
{
    int size;
    MPI_Aint lb, extent;
    MPI_Count big[4];
    MPI_Type_size(type, &size);
    MPI_Type_size_c(type, &big[0]);
    MPI_Type_size_x(type, &big[1]);
    CHECK_EQ(size, model->size);
    CHECK(big[0] == size && big[1] == size);

    MPI_Type_get_extent(type, &lb, &extent);
    MPI_Type_get_extent_c(type, &big[0], &big[1]);
    MPI_Type_get_extent_x(type, &big[2], &big[3]);
    CHECK_EQ(lb, model->lb);
    CHECK_EQ(extent, model_extent(model));
    CHECK(big[0] == lb && big[1] == extent && big[2] == lb && big[3] == extent);

    MPI_Type_get_true_extent(type, &lb, &extent);
    MPI_Type_get_true_extent_c(type, &big[0], &big[1]);
    MPI_Type_get_true_extent_x(type, &big[2], &big[3]);
    CHECK_EQ(lb, model->true_lb);
    CHECK_EQ(extent, model->true_ub - model->true_lb);
    CHECK(big[0] == lb && big[1] == extent && big[2] == lb && big[3] == extent);
}

enum { LEAD = 3 }; /* packing begins at this position */

static void check_pack(struct random *random, const struct map *map, int count, MPI_Datatype type)
{
    int size, position = LEAD;
    MPI_Count big_size, big_position = LEAD;
    MPI_Pack_size(count, type, MPI_COMM_SELF, &size);
    MPI_Pack_size_c(count, type, MPI_COMM_SELF, &big_size);
    CHECK(size == map->size && big_size == map->size);
    unsigned char *memory = random_bytes(random, map->span), *packed = allocate(LEAD + size);
    if (count % 2)
        MPI_Pack(base_in(map, memory), count, type, packed, LEAD + size, &position, MPI_COMM_SELF);
    else
        MPI_Pack_c(base_in(map, memory), count, type, packed, LEAD + size, &big_position,
                   MPI_COMM_SELF);
    CHECK_EQ(count % 2 ? position : big_position, LEAD + size);
    for (int i = 0; i < size; i++)
        CHECK_EQ(packed[LEAD + i], memory[map->bytes[i]]);
    free(memory);
    free(packed);
}

static void check_unpack(struct random *random, const struct map *map, int count, MPI_Datatype type)
{
    int end = LEAD + (int)map->size, position = LEAD;
    MPI_Count big_position = LEAD;
    unsigned char *packed = random_bytes(random, end);
    unsigned char *memory = allocate(map->span), *wanted = allocate(map->span);
    for (int i = 0; i < map->size; i++)
        wanted[map->bytes[i]] = packed[LEAD + i];
    if (count % 2)
        MPI_Unpack(packed, end, &position, base_in(map, memory), count, type, MPI_COMM_SELF);
    else
        MPI_Unpack_c(packed, end, &big_position, base_in(map, memory), count, type, MPI_COMM_SELF);
    CHECK_EQ(count % 2 ? position : big_position, end);
    CHECK(memcmp(memory, wanted, map->span) == 0);
    free(packed);
    free(memory);
    free(wanted);
}

enum { ROOM = 2 * MOST_BLOCKS + 20 };

struct contents {
    MPI_Count integer_count, address_count, large_count, type_count;
    int combiner, integers[ROOM];
    MPI_Aint addresses[ROOM];
    MPI_Count counts[ROOM];
};

/* `role` is 'i' for what is always an int, 'c' for a count, and 'a' for an address. */
static void expect(struct contents *contents, bool large, char role, const int *values, int count)
{
    for (int i = 0; i < count; i++) {
        if (large && role != 'i')
            contents->counts[contents->large_count++] = values[i];
        else if (role == 'a')
            contents->addresses[contents->address_count++] = values[i];
        else
            contents->integers[contents->integer_count++] = values[i];
    }
}

static void expect_array(struct contents *contents, const struct model *model)
{
    struct arguments arguments = arguments_of(model);
    bool large = model->large, distributed = model->constructor == DARRAY;
    expect(contents, large, 'i', (int[]){model->processes, model->rank}, distributed ? 2 : 0);
    expect(contents, large, 'i', &model->count, 1);
    expect(contents, large, 'c', model->sizes, model->count);
    if (distributed) {
        expect(contents, large, 'i', arguments.distributions, model->count);
        expect(contents, large, 'i', arguments.dargs, model->count);
        expect(contents, large, 'i', model->grid, model->count);
    } else {
        expect(contents, large, 'c', model->lengths, model->count);
        expect(contents, large, 'c', model->places, model->count);
    }
    expect(contents, large, 'i', &arguments.order, 1);
}

static void expect_contents(struct contents *contents, const struct model *model)
{
    const int combiners[] = {
        MPI_COMBINER_NAMED,    MPI_COMBINER_DUP,           MPI_COMBINER_CONTIGUOUS,
        MPI_COMBINER_VECTOR,   MPI_COMBINER_HVECTOR,       MPI_COMBINER_INDEXED,
        MPI_COMBINER_HINDEXED, MPI_COMBINER_INDEXED_BLOCK, MPI_COMBINER_HINDEXED_BLOCK,
        MPI_COMBINER_STRUCT,   MPI_COMBINER_RESIZED,       MPI_COMBINER_SUBARRAY,
        MPI_COMBINER_DARRAY};
    enum constructor how = model->constructor;
    bool large = model->large, own_lengths = how == INDEXED || how == HINDEXED || how == STRUCT;
    char place = how == VECTOR || how == INDEXED || how == INDEXED_BLOCK ? 'c' : 'a';
    contents->combiner = combiners[how];
    contents->type_count = model->member_count;
    if (how >= CONTIGUOUS && how <= STRUCT)
        expect(contents, large, 'c', &model->count, 1);
    if (how >= VECTOR && how <= STRUCT)
        expect(contents, large, 'c', model->lengths, own_lengths ? model->count : 1);
    if (how == VECTOR || how == HVECTOR)
        expect(contents, large, place, &model->stride, 1);
    else if (how >= INDEXED && how <= STRUCT)
        expect(contents, large, place, model->places, model->count);
    else if (how == RESIZED)
        expect(contents, large, 'a', (int[]){model->new_lb, model->new_extent}, 2);
    else if (how >= SUBARRAY)
        expect_array(contents, model);
}

static void get_narrow(MPI_Datatype type, struct contents *got, MPI_Datatype *members)
{
    int integers, addresses, types;
    MPI_Type_get_envelope(type, &integers, &addresses, &types, &got->combiner);
    got->integer_count = integers;
    got->address_count = addresses;
    got->type_count = types;
    if (got->combiner != MPI_COMBINER_NAMED)
        MPI_Type_get_contents(type, integers, addresses, types, got->integers, got->addresses,
                              members);
}

static void get_large(MPI_Datatype type, struct contents *got, MPI_Datatype *members)
{
    MPI_Type_get_envelope_c(type, &got->integer_count, &got->address_count, &got->large_count,
                            &got->type_count, &got->combiner);
    if (got->combiner != MPI_COMBINER_NAMED)
        MPI_Type_get_contents_c(type, ROOM, ROOM, ROOM, MOST_BLOCKS, got->integers, got->addresses,
                                got->counts, members);
}

static void check_contents(const struct model *model, MPI_Datatype type)
{
    struct contents got = {0}, wanted = {0};
    MPI_Datatype members[MOST_BLOCKS] = {0};
    (model->large || model->count % 2 ? get_large : get_narrow)(type, &got, members);
    expect_contents(&wanted, model);
    CHECK_EQ(got.combiner, wanted.combiner);
    CHECK(got.integer_count == wanted.integer_count && got.address_count == wanted.address_count);
    CHECK(got.large_count == wanted.large_count && got.type_count == wanted.type_count);
    for (int i = 0; i < ROOM; i++)
        CHECK(got.integers[i] == wanted.integers[i] && got.addresses[i] == wanted.addresses[i] &&
              got.counts[i] == wanted.counts[i]);
    if (model->constructor == ELEMENT)
        CHECK(type == named_type(model->element));
    check_bounds(model, type);
    for (int i = 0; i < model->member_count; i++) {
        check_contents(model->members[i], members[i]);
        free_type(model->members[i], members[i]);
    }
}

int main(void)
{
    MPI_Init(NULL, NULL);
    struct model_rules rules = {random_stream(0), ELEMENTS};
    for (int round = 0; round < 4000; round++) {
        struct model *model = random_model(&rules, round % 5);
        MPI_Datatype type = make_type(model);
        MPI_Type_commit(&type);
        check_contents(model, type);
        int count = random_between(&rules.random, 0, 5);
        struct map map = model_map(model, count);
        check_pack(&rules.random, &map, count, type);
        if (!map.overlaps)
            check_unpack(&rules.random, &map, count, type);
        free(map.bytes);
        free_type(model, type);
        model_free(model);
    }
    MPI_Finalize();
    return 0;
}
