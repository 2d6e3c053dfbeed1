#include "object/object.h"

#include "base/error.h"

struct pc_object *pc_predefined[PC_PREDEFINED_HANDLES];

/* The standard ABI's predefined handles are small. MPICH's have the top bit clear, apart from
 * its pair types at 0x8c000000. Each kind takes a share of the rest that suits its numbers. */
struct pc_handles pc_handle_tables[PC_KIND_COUNT] = {
    [PC_KIND_REQUEST] = PC_HANDLES(0xe0000000, 5, 24),
    [PC_KIND_COMM] = PC_HANDLES(0xd0000000, 6, 22),
    [PC_KIND_TYPE] = PC_HANDLES(0xc0000000, 6, 22),
    [PC_KIND_GROUP] = PC_HANDLES(0xb0000000, 6, 22),
    [PC_KIND_MESSAGE] = PC_HANDLES(0xa0000000, 6, 22),
    [PC_KIND_INFO] = PC_HANDLES(0x9c000000, 6, 20),
    [PC_KIND_OP] = PC_HANDLES(0x98000000, 6, 20),
    [PC_KIND_KEYVAL] = PC_HANDLES(0x94000000, 6, 20),
    [PC_KIND_WIN] = PC_HANDLES(0x90000000, 6, 20),
    [PC_KIND_ERRHANDLER] = PC_HANDLES(0x88000000, 6, 20),
    [PC_KIND_SESSION] = PC_HANDLES(0x84000000, 6, 20),
    [PC_KIND_FILE] = PC_HANDLES(0x80000000, 6, 20),
};

static const struct {
    const char *noun;
    int error;
} kinds[PC_KIND_COUNT] = {
    [PC_KIND_COMM] = {"communicator", PC_ERR_COMM},
    [PC_KIND_TYPE] = {"datatype", PC_ERR_TYPE},
    [PC_KIND_REQUEST] = {"request", PC_ERR_REQUEST},
    [PC_KIND_GROUP] = {"group", PC_ERR_GROUP},
    [PC_KIND_MESSAGE] = {"message", PC_ERR_ARG},
    [PC_KIND_INFO] = {"info object", PC_ERR_INFO},
    [PC_KIND_OP] = {"operation", PC_ERR_OP},
    [PC_KIND_ERRHANDLER] = {"error handler", PC_ERR_ERRHANDLER},
    [PC_KIND_KEYVAL] = {"attribute key", PC_ERR_KEYVAL},
    [PC_KIND_SESSION] = {"session", PC_ERR_SESSION},
    [PC_KIND_WIN] = {"window", PC_ERR_WIN},
    [PC_KIND_FILE] = {"file", PC_ERR_FILE},
};

const char *pc_kind_noun(enum pc_kind kind)
{
    return kinds[kind].noun;
}

int pc_kind_error(enum pc_kind kind)
{
    return kinds[kind].error;
}

void pc_object_destroy(struct pc_object *object)
{
    if (pc_object_is_predefined(object))
        return;
    if (object->handle)
        pc_handle_remove(&pc_handle_tables[object->kind], object->handle);
    object->destroy(object);
}

int pc_object_check_room(enum pc_kind kind)
{
    const struct pc_handles *table = &pc_handle_tables[kind];
    if (!pc_handles_are_full(table))
        return 0;
    return pc_fail(PC_ERR_NO_MEM, "all %u %s handles are in use. Free those that are not needed.",
                   table->slots, kinds[kind].noun);
}

void pc_object_out_of_handles(enum pc_kind kind)
{
    pc_object_check_room(kind);
    pc_die("%s", pc_failure());
}
