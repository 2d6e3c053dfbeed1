// ranks: 1
// A type lives while anything uses it, its attributes while the user holds it, and it may be
// nested as deeply as the docs say.
#include "check.h"

static int deletions;

static int count_deletion(MPI_Datatype type, int key, void *value, void *extra)
{
    (void)key, (void)value, (void)extra;
    int size;
    CHECK_EQ(MPI_Type_size(type, &size), MPI_SUCCESS);
    deletions++;
    return MPI_SUCCESS;
}

static int refuse_copy(MPI_Datatype type, int key, void *extra, void *in, void *out, int *flag)
{
    (void)type, (void)key, (void)extra, (void)in, (void)out;
    *flag = 0;
    return MPI_ERR_OTHER;
}

static void attributes_end_with_the_last_handle(void)
{
    int key, found, count;
    void *value;
    MPI_Datatype inner, copy, outer, again;
    MPI_Type_create_keyval(MPI_TYPE_DUP_FN, count_deletion, &key, NULL);
    MPI_Type_contiguous(2, MPI_INT, &inner);
    MPI_Type_set_attr(inner, key, &key);
    MPI_Type_dup(inner, &copy);
    MPI_Type_get_attr(copy, key, &value, &found);
    CHECK(found && value == &key);
    MPI_Type_free(&copy);
    CHECK_EQ(deletions, 1);

    MPI_Type_contiguous(3, inner, &outer);
    MPI_Type_get_contents(outer, 1, 0, 1, &count, NULL, &again);
    MPI_Type_free(&again);
    CHECK_EQ(deletions, 1);
    MPI_Type_free(&inner);
    CHECK_EQ(deletions, 2);
    MPI_Type_free(&outer);
    MPI_Type_free_keyval(&key);
}

static void a_failed_dup_leaves_nothing(void)
{
    int keys[3];
    MPI_Datatype type, copy = MPI_DATATYPE_NULL;
    MPI_Type_contiguous(2, MPI_INT, &type);
    for (int i = 0; i < 3; i++) {
        MPI_Type_create_keyval(i == 1 ? refuse_copy : MPI_TYPE_DUP_FN, count_deletion, &keys[i],
                               NULL);
        MPI_Type_set_attr(type, keys[i], NULL);
        MPI_Type_free_keyval(&keys[i]);
    }
    deletions = 0;
    CHECK(MPI_Type_dup(type, &copy) != MPI_SUCCESS && copy == MPI_DATATYPE_NULL);
    CHECK_EQ(deletions, 1);
    MPI_Type_free(&type);
}

/* Each level puts one more element, with a gap, after all the others. */
static void nesting_reaches_its_limit(void)
{
    enum { LIMIT = 10000 };
    static short spread[2 * (LIMIT + 1)], packed[LIMIT + 1];
    MPI_Datatype type = MPI_SHORT, members[2];
    for (MPI_Aint level = 1; level <= LIMIT; level++) {
        members[0] = type;
        members[1] = level % 2 ? MPI_INT16_T : MPI_SHORT;
        CHECK_EQ(
            MPI_Type_create_struct(2, (int[]){1, 1}, (MPI_Aint[]){0, 4 * level}, members, &type),
            MPI_SUCCESS);
        if (level > 1)
            MPI_Type_free(&members[0]);
        spread[2 * level] = (short)level;
    }
    CHECK_ERROR(MPI_Type_dup(type, members), MPI_ERR_TYPE, "10000");
    MPI_Type_commit(&type);
    int position = 0;
    MPI_Pack(spread, 1, type, packed, sizeof packed, &position, MPI_COMM_SELF);
    for (int i = 0; i <= LIMIT; i++)
        CHECK_EQ(packed[i], i);
    MPI_Aint external = 0;
    MPI_Pack_external("external32", spread, 1, type, packed, sizeof packed, &external);
    for (int i = 0; i <= LIMIT; i++)
        CHECK_EQ(__builtin_bswap16(packed[i]), i);
    MPI_Type_free(&type);
}

static void absolute_addresses_need_no_buffer(void)
{
    static double far[3] = {1, 2, 3};
    int near = 4, position = 0;
    MPI_Aint places[2], second;
    MPI_Get_address(far, &places[0]);
    MPI_Get_address(&far[1], &second);
    MPI_Get_address(&near, &places[1]);
    CHECK_EQ(MPI_Aint_diff(places[0], second), -8);
    places[0] = MPI_Aint_add(places[0], 16);
    MPI_Datatype type, copy;
    MPI_Type_create_struct(2, (int[]){1, 1}, places, (MPI_Datatype[]){MPI_DOUBLE, MPI_INT}, &type);
    MPI_Type_commit(&type);
    MPI_Type_dup(type, &copy); /* committed, as its original is */
    MPI_Type_free(&type);
    char packed[12];
    CHECK_EQ(MPI_Pack(MPI_BOTTOM, 1, copy, packed, 12, &position, MPI_COMM_SELF), MPI_SUCCESS);
    far[2] = near = position = 0;
    MPI_Unpack(packed, 12, &position, MPI_BOTTOM, 1, copy, MPI_COMM_SELF);
    CHECK(far[2] == 3 && near == 4);
    MPI_Type_free(&copy);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    return_errors();
    attributes_end_with_the_last_handle();
    a_failed_dup_leaves_nothing();
    nesting_reaches_its_limit();
    absolute_addresses_need_no_buffer();
    MPI_Finalize();
    return 0;
}
