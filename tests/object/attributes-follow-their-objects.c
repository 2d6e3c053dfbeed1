// ranks: 2
#include "check.h"

#include <limits.h>
#include <stdint.h>

static char deleted[64]; /* the values, which are letters, in the order of their deletion */
static int verdict;      /* what the callbacks return */

static void *letter(char value)
{
    return (void *)(intptr_t)value;
}

static void check_deleted(const char *letters)
{
    CHECK_TEXT(deleted, letters);
    memset(deleted, 0, sizeof deleted);
}

static int note(void *value, void *extra)
{
    CHECK(extra == deleted);
    if (!verdict)
        deleted[strlen(deleted)] = (char)(intptr_t)value;
    return verdict;
}

/* 0 if it is not set. */
static intptr_t value_on(MPI_Comm comm, int key)
{
    void *value = NULL;
    int found;
    CHECK_EQ(MPI_Comm_get_attr(comm, key, &value, &found), MPI_SUCCESS);
    CHECK_EQ(found, value != NULL);
    return (intptr_t)value;
}

static int delete_on_comm(MPI_Comm comm, int key, void *value, void *extra)
{
    CHECK_EQ(value_on(comm, key), (intptr_t)value);
    return note(value, extra);
}

static int copy_next_letter(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *keep)
{
    CHECK(extra == deleted);
    CHECK_EQ(value_on(comm, key), (intptr_t)value);
    *(void **)copy = letter((char)((intptr_t)value + 1));
    *keep = value != letter('z');
    return verdict;
}

static int new_key(MPI_Comm_copy_attr_function *copy, MPI_Comm_delete_attr_function *erase)
{
    int key;
    CHECK_EQ(MPI_Comm_create_keyval(copy, erase, &key, deleted), MPI_SUCCESS);
    return key;
}

static MPI_Comm new_comm(void)
{
    MPI_Comm comm;
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    return comm;
}

static void copies_and_deletes_in_order(void)
{
    int keys[] = {new_key(copy_next_letter, delete_on_comm),
                  new_key(MPI_COMM_DUP_FN, delete_on_comm),
                  new_key(MPI_COMM_NULL_COPY_FN, delete_on_comm),
                  new_key(copy_next_letter, MPI_COMM_NULL_DELETE_FN)};
    MPI_Comm comm = new_comm(), copy;
    for (int i = 0; i < COUNT_OF(keys); i++)
        MPI_Comm_set_attr(comm, keys[i], letter("akqz"[i]));
    MPI_Comm_dup(comm, &copy);
    for (int i = 0; i < COUNT_OF(keys); i++)
        CHECK_EQ(value_on(copy, keys[i]), "bk\0"[i]);
    MPI_Comm_delete_attr(copy, keys[1]);
    MPI_Comm_set_attr(comm, keys[0], letter('m'));
    check_deleted("ka");
    for (int i = 0; i < COUNT_OF(keys); i++)
        MPI_Comm_free_keyval(&keys[i]);
    CHECK_EQ(keys[0], MPI_KEYVAL_INVALID);
    MPI_Comm_free(&comm);
    MPI_Comm_free(&copy);
    check_deleted("mqkb");
}

static void freed_key_lasts_as_long_as_its_attributes(void)
{
    int key = new_key(MPI_COMM_DUP_FN, delete_on_comm), kept = key, again = key;
    MPI_Comm_set_attr(MPI_COMM_WORLD, key, letter('a'));
    MPI_Comm_free_keyval(&key);
    CHECK_EQ(MPI_Comm_free_keyval(&again), MPI_SUCCESS);
    CHECK_EQ(MPI_Comm_delete_attr(MPI_COMM_WORLD, kept), MPI_SUCCESS);
    check_deleted("a");
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, kept, NULL), MPI_ERR_KEYVAL, "stale");
    CHECK_ERROR(MPI_Comm_free_keyval(&kept), MPI_ERR_KEYVAL, "stale");
}

static void failed_callback_loses_nothing(void)
{
    int key = new_key(copy_next_letter, delete_on_comm);
    MPI_Comm comm = new_comm(), copy;
    MPI_Comm_set_attr(comm, key, letter('a'));
    verdict = MPI_ERR_IO;
    CHECK_ERROR(MPI_Comm_dup(comm, &copy), MPI_ERR_IO, "copy callback");
    CHECK_ERROR(MPI_Comm_set_attr(comm, key, letter('b')), MPI_ERR_IO, "delete callback");
    verdict = -77;
    CHECK_ERROR(MPI_Comm_free(&comm), MPI_ERR_OTHER, "returned -77");
    verdict = MPI_SUCCESS;
    CHECK_EQ(value_on(comm, key), 'a');
    MPI_Comm_free(&comm);
    check_deleted("a");
    MPI_Comm_free_keyval(&key);
}

static int other_key;

static int copy_and_meddle(MPI_Comm comm, int key, void *extra, void *value, void *copy, int *keep)
{
    (void)key, (void)extra;
    *(void **)copy = value;
    *keep = 1;
    return MPI_Comm_delete_attr(comm, other_key);
}

static int delete_and_meddle(MPI_Comm comm, int key, void *value, void *extra)
{
    MPI_Barrier(comm);
    CHECK_EQ(MPI_Comm_delete_attr(comm, key), MPI_SUCCESS);
    MPI_Comm_set_attr(comm, other_key, letter('o'));
    if (value == letter('z'))
        CHECK_EQ(MPI_Comm_free_keyval(&key), MPI_SUCCESS);
    return note(value, extra);
}

static void callbacks_may_change_the_attributes(void)
{
    int key = new_key(copy_and_meddle, delete_and_meddle);
    other_key = new_key(MPI_COMM_DUP_FN, delete_on_comm);
    MPI_Comm comm = new_comm(), copy;
    MPI_Comm_set_attr(comm, key, letter('a'));
    MPI_Comm_set_attr(comm, other_key, letter('b'));
    MPI_Comm_dup(comm, &copy);
    CHECK_EQ(value_on(copy, other_key), 0);
    MPI_Comm_free(&copy);
    check_deleted("bao");
    MPI_Comm_set_attr(comm, key, letter('z'));
    MPI_Comm_free(&comm);
    check_deleted("aozo");
    MPI_Comm_free_keyval(&other_key);
}

static int free_the_owner(MPI_Comm comm, int key, void *value, void *extra)
{
    (void)key;
    CHECK_EQ(MPI_Comm_free(&comm), MPI_SUCCESS);
    return note(value, extra);
}

static void callback_may_free_its_object(void)
{
    int key = new_key(MPI_COMM_NULL_COPY_FN, free_the_owner);
    MPI_Comm comm = new_comm();
    MPI_Comm_set_attr(comm, key, letter('a'));
    CHECK_EQ(MPI_Comm_delete_attr(comm, key), MPI_SUCCESS);
    check_deleted("a");
    CHECK_ERROR(MPI_Barrier(comm), MPI_ERR_COMM, "stale");
    MPI_Comm_free_keyval(&key);
}

static void many_keys_fit_one_object(void)
{
    enum { MANY = 50000 };
    static int keys[MANY];
    MPI_Comm comm = new_comm(), copy;
    for (int i = 0; i < MANY; i++) {
        keys[i] = new_key(MPI_COMM_DUP_FN, MPI_COMM_NULL_DELETE_FN);
        MPI_Comm_set_attr(comm, keys[i], &keys[i]);
    }
    MPI_Comm_dup(comm, &copy);
    for (int i = 0; i < MANY; i++) {
        CHECK_EQ(value_on(copy, keys[i]), (intptr_t)&keys[i]);
        MPI_Comm_free_keyval(&keys[i]);
    }
    MPI_Comm_free(&comm);
    MPI_Comm_free(&copy);
}

static void deprecated_names_do_the_same(void)
{
    int key, found;
    void *value;
    MPI_Keyval_create(MPI_DUP_FN, delete_on_comm, &key, deleted);
    MPI_Attr_put(MPI_COMM_WORLD, key, letter('a'));
    MPI_Comm comm = new_comm();
    MPI_Attr_delete(MPI_COMM_WORLD, key);
    MPI_Attr_get(comm, key, &value, &found);
    CHECK(found && value == letter('a'));
    MPI_Keyval_free(&key);
    CHECK_EQ(key, MPI_KEYVAL_INVALID);
    MPI_Comm_free(&comm);
    check_deleted("aa");
}

static int copy_on_type(MPI_Datatype type, int key, void *extra, void *value, void *copy, int *keep)
{
    (void)key;
    CHECK(type == MPI_INT && extra == deleted && value == letter('i'));
    *(void **)copy = letter('j');
    *keep = 1;
    return MPI_SUCCESS;
}

static int delete_on_type(MPI_Datatype type, int key, void *value, void *extra)
{
    void *seen;
    int found;
    MPI_Type_get_attr(type, key, &seen, &found);
    CHECK(found && seen == value);
    return note(value, extra);
}

static void datatypes_have_attributes(void)
{
    int key;
    MPI_Datatype type;
    MPI_Type_create_keyval(copy_on_type, delete_on_type, &key, deleted);
    MPI_Type_set_attr(MPI_INT, key, letter('i'));
    MPI_Type_dup(MPI_INT, &type);
    MPI_Type_delete_attr(MPI_INT, key);
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL), MPI_ERR_KEYVAL, "for a datatype");
    MPI_Type_free_keyval(&key);
    CHECK_EQ(key, MPI_KEYVAL_INVALID);
    MPI_Type_free(&type);
    check_deleted("ij");
}

static void *window_value(MPI_Win win, int key)
{
    void *value;
    int found;
    MPI_Win_get_attr(win, key, &value, &found);
    CHECK(found);
    return value;
}

static int delete_on_window(MPI_Win win, int key, void *value, void *extra)
{
    CHECK(window_value(win, key) == value);
    return note(value, extra);
}

static void windows_have_attributes(MPI_Win win, void *base)
{
    CHECK(window_value(win, MPI_WIN_BASE) == base);
    CHECK_EQ(*(MPI_Aint *)window_value(win, MPI_WIN_SIZE), 24);
    CHECK_EQ(*(int *)window_value(win, MPI_WIN_DISP_UNIT), 8);
    CHECK_EQ(*(int *)window_value(win, MPI_WIN_CREATE_FLAVOR), MPI_WIN_FLAVOR_ALLOCATE);
    CHECK_EQ(*(int *)window_value(win, MPI_WIN_MODEL), MPI_WIN_UNIFIED);
    int key;
    MPI_Win_create_keyval(MPI_WIN_NULL_COPY_FN, delete_on_window, &key, deleted);
    MPI_Win_set_attr(win, key, letter('v'));
    MPI_Win_delete_attr(win, key);
    MPI_Win_set_attr(win, key, letter('w'));
    MPI_Win_free_keyval(&key);
    CHECK_EQ(key, MPI_KEYVAL_INVALID);
    MPI_Win_free(&win);
    check_deleted("vw");
}

static int fact(int key)
{
    const int *value = (int *)value_on(MPI_COMM_WORLD, key);
    CHECK(value);
    return *value;
}

static void predefined_attributes_are_read_only(void)
{
    int key = MPI_TAG_UB, found;
    void *value;
    CHECK_EQ(MPI_Sendrecv(NULL, 0, MPI_INT, 0, fact(MPI_TAG_UB), NULL, 0, MPI_INT, 0,
                          fact(MPI_TAG_UB), MPI_COMM_SELF, MPI_STATUS_IGNORE),
             MPI_SUCCESS);
    CHECK_EQ(fact(MPI_TAG_UB), INT_MAX);
    CHECK_EQ(fact(MPI_IO), MPI_ANY_SOURCE);
    CHECK_EQ(fact(MPI_HOST), MPI_PROC_NULL);
    CHECK_EQ(fact(MPI_WTIME_IS_GLOBAL), 1);
    CHECK_EQ(fact(MPI_APPNUM), 0);
    CHECK(fact(MPI_UNIVERSE_SIZE) > world_size());
    CHECK_ERROR(MPI_Comm_set_attr(MPI_COMM_WORLD, key, NULL), MPI_ERR_KEYVAL, "predefined");
    CHECK_ERROR(MPI_Comm_delete_attr(MPI_COMM_WORLD, key), MPI_ERR_KEYVAL, "predefined");
    CHECK_ERROR(MPI_Comm_free_keyval(&key), MPI_ERR_KEYVAL, "predefined");
    CHECK_ERROR(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_WIN_SIZE, &value, &found), MPI_ERR_KEYVAL,
                "window");
    CHECK_ERROR(MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_KEYVAL_INVALID, &value, &found),
                MPI_ERR_KEYVAL, "MPI_KEYVAL_INVALID");
}

static void names_are_trimmed_and_not_copied(MPI_Win win)
{
    char name[MPI_MAX_OBJECT_NAME], long_name[2 * MPI_MAX_OBJECT_NAME] = "";
    int length;
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    CHECK_TEXT(name, "MPI_COMM_WORLD");
    MPI_Comm_set_name(MPI_COMM_WORLD, " all  ");
    MPI_Comm_get_name(MPI_COMM_WORLD, name, &length);
    CHECK(length == 4 && strcmp(name, " all") == 0);
    MPI_Comm comm = new_comm();
    MPI_Comm_get_name(comm, name, &length);
    CHECK(length == 0 && !*name);
    MPI_Comm_free(&comm);
    MPI_Comm_get_name(comm, name, &length);
    CHECK_TEXT(name, "MPI_COMM_NULL");
    MPI_Type_get_name(MPI_DATATYPE_NULL, name, &length);
    CHECK_TEXT(name, "MPI_DATATYPE_NULL");
    MPI_Type_set_name(MPI_INT, memset(long_name, 'n', sizeof long_name - 1));
    MPI_Type_get_name(MPI_INT, name, &length);
    CHECK(length == MPI_MAX_OBJECT_NAME - 1 && strspn(name, "n") == (size_t)length);
    MPI_Win_set_name(win, "bay");
    MPI_Win_get_name(win, name, &length);
    CHECK_TEXT(name, "bay");
}

int main(void)
{
    int provided;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &provided); /* a callback left locked hangs */
    return_errors();
    copies_and_deletes_in_order();
    freed_key_lasts_as_long_as_its_attributes();
    failed_callback_loses_nothing();
    callbacks_may_change_the_attributes();
    callback_may_free_its_object();
    many_keys_fit_one_object();
    deprecated_names_do_the_same();
    datatypes_have_attributes();
    predefined_attributes_are_read_only();
    MPI_Win win;
    void *base;
    MPI_Win_allocate(24, 8, MPI_INFO_NULL, MPI_COMM_WORLD, &base, &win);
    names_are_trimmed_and_not_copied(win);
    windows_have_attributes(win, base);
    MPI_Finalize();
}
