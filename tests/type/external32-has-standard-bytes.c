// ranks: 1
// In external32 each type has the standard's size, and its numbers are big-endian.
#include "named.h"

enum { COUNT = 700, LARGEST = 32 };

static unsigned char values[COUNT * LARGEST], packed[sizeof values], back[sizeof values];

static int value_at(const struct named *type, int index)
{
    if (type->form == LOGICAL)
        return index % 2;
    return index % 100 + (type->form == SIGNED || is_floating(type) ? -50 : 100);
}

static void check_number(const struct named *type, const unsigned char *external, int value)
{
    struct named format = *type;
    format.name = "as IEEE 754 has it";
    format.size = type->external_size;
    unsigned char wanted[LARGEST];
    store_number(&format, wanted, value);
    for (int width = width_of(&format), i = 0; i < width; i++)
        if (external[i] != wanted[width - 1 - i])
            FAIL("byte %d of %d as %s is 0x%x", i, value, type->name, external[i]);
}

static void check_type(const struct named *type)
{
    size_t parts = type->size / width_of(type), width = width_of(type);
    for (size_t i = 0; i < COUNT * parts; i++)
        store_number(type, values + i * width, value_at(type, (int)i));
    MPI_Aint size, position = 0;
    MPI_Pack_external_size("external32", COUNT, type->type, &size);
    CHECK_EQ(size, COUNT * type->external_size);
    MPI_Pack_external("external32", values, COUNT, type->type, packed, size, &position);
    CHECK_EQ(position, size);
    for (size_t i = 0; i < COUNT * parts; i++)
        check_number(type, packed + i * type->external_size / parts, value_at(type, (int)i));
    position = 0;
    memset(back, 0xee, sizeof back);
    MPI_Unpack_external("external32", packed, size, &position, back, COUNT, type->type);
    CHECK_EQ(position, size);
    CHECK(memcmp(back, values, (size_t)COUNT * type->size) == 0);
}

static void pairs_lose_their_padding(void)
{
    struct {
        long value;
        int index;
    } pairs[] = {{-2, 0x01020304}, {5, -1}}, copies[2] = {{0}};
    const unsigned char wanted[] = {0xff, 0xff, 0xff, 0xfe, 1,    2,    3,    4,
                                    0,    0,    0,    5,    0xff, 0xff, 0xff, 0xff};
    MPI_Count size, position = 1;
    MPI_Pack_external_size_c("external32", 2, MPI_LONG_INT, &size);
    CHECK_EQ(size, sizeof wanted);
    MPI_Pack_external_c("external32", pairs, 2, MPI_LONG_INT, packed, size + 1, &position);
    CHECK(position == size + 1 && memcmp(packed + 1, wanted, size) == 0);
    position = 0;
    MPI_Unpack_external_c("external32", wanted, size, &position, copies, 2, MPI_LONG_INT);
    CHECK(position == size && copies[0].value == -2 && copies[0].index == 0x01020304);
    CHECK(copies[1].value == 5 && copies[1].index == -1);
}

static void any_nonzero_byte_is_true(void)
{
    int logicals[2];
    bool flag;
    MPI_Aint position = 0;
    const unsigned char external[] = {0, 0x40, 0, 0, 0, 0, 0, 0, 0x80};
    MPI_Unpack_external("external32", external, 9, &position, logicals, 2, MPI_LOGICAL);
    MPI_Unpack_external("external32", external, 9, &position, &flag, 1, MPI_C_BOOL);
    CHECK(logicals[0] == 1 && logicals[1] == 0 && memcmp(&flag, &(bool){true}, 1) == 0);
}

static void long_doubles_keep_every_digit(void)
{
    long double samples[] = {1 + LDBL_EPSILON, -LDBL_MAX, LDBL_MIN / 8, 1.0L / 3}, copies[4];
    MPI_Aint position = 0, again = 0;
    MPI_Pack_external("external32", samples, 4, MPI_LONG_DOUBLE, packed, 64, &position);
    MPI_Unpack_external("external32", packed, 64, &again, copies, 4, MPI_LONG_DOUBLE);
    for (int i = 0; i < 4; i++)
        CHECK(copies[i] == samples[i]);
}

static int pack_one(const char *representation, const void *value, MPI_Datatype type, MPI_Aint room)
{
    MPI_Aint position = 0;
    int error = MPI_Pack_external(representation, value, 1, type, packed, room, &position);
    CHECK_EQ(position == 0, error != MPI_SUCCESS);
    return error;
}

static void nothing_is_cut_silently(void)
{
    return_errors();
    CHECK_EQ(pack_one("external32", &(long){INT_MIN}, MPI_LONG, 4), MPI_SUCCESS);
    CHECK_EQ(pack_one("external32", &(long){UINT_MAX}, MPI_UNSIGNED_LONG, 4), MPI_SUCCESS);
    CHECK_ERROR(pack_one("external32", &(long){1L << 31}, MPI_LONG, 4), MPI_ERR_CONVERSION,
                "MPI_LONG is 0x80000000");
    CHECK_ERROR(pack_one("external32", &(wchar_t){0x1f600}, MPI_WCHAR, 4), MPI_ERR_CONVERSION,
                "only 2 bytes");
    CHECK_ERROR(pack_one("external32", &(int){0}, MPI_INT, 3), MPI_ERR_TRUNCATE, "only 3");
    CHECK_ERROR(pack_one("native", &(int){0}, MPI_INT, 4), MPI_ERR_UNSUPPORTED_DATAREP, "native");
}

int main(void)
{
    MPI_Init(NULL, NULL);
    for (int i = 0; i < COUNT_OF(named); i++)
        check_type(&named[i]);
    pairs_lose_their_padding();
    any_nonzero_byte_is_true();
    long_doubles_keep_every_digit();
    nothing_is_cut_silently();
    MPI_Finalize();
    return 0;
}
