#include "object/object.h"

#include "base/error.h"
#include "object/errhandler.h"
#include "object/info.h"

#include <pthread.h>

/* These work before anything has started. */
struct pc_object *pc_predefined[PC_PREDEFINED_HANDLES] = {
    [PC_INFO_ENV] = &pc_info_env.object,
    [PC_ERRORS_ARE_FATAL] = &pc_errors_are_fatal.object,
    [PC_ERRORS_ABORT] = &pc_errors_abort.object,
    [PC_ERRORS_RETURN] = &pc_errors_return.object,
};

static pthread_mutex_t anytime = PTHREAD_MUTEX_INITIALIZER;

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
    uint32_t null;
    const char *null_name;
} kinds[PC_KIND_COUNT] = {
    [PC_KIND_COMM] = {"communicator", PC_ERR_COMM, PC_COMM_NULL, "MPI_COMM_NULL"},
    [PC_KIND_TYPE] = {"datatype", PC_ERR_TYPE, PC_DATATYPE_NULL, "MPI_DATATYPE_NULL"},
    [PC_KIND_REQUEST] = {"request", PC_ERR_REQUEST, PC_REQUEST_NULL, "MPI_REQUEST_NULL"},
    [PC_KIND_GROUP] = {"group", PC_ERR_GROUP, PC_GROUP_NULL, "MPI_GROUP_NULL"},
    [PC_KIND_MESSAGE] = {"message", PC_ERR_ARG, PC_MESSAGE_NULL, "MPI_MESSAGE_NULL"},
    [PC_KIND_INFO] = {"info object", PC_ERR_INFO, PC_INFO_NULL, "MPI_INFO_NULL"},
    [PC_KIND_OP] = {"operation", PC_ERR_OP, PC_OP_NULL, "MPI_OP_NULL"},
    [PC_KIND_ERRHANDLER] = {"error handler", PC_ERR_ERRHANDLER, PC_ERRHANDLER_NULL,
                            "MPI_ERRHANDLER_NULL"},
    [PC_KIND_KEYVAL] = {"attribute key", PC_ERR_KEYVAL, PC_KEYVAL_INVALID, "MPI_KEYVAL_INVALID"},
    [PC_KIND_SESSION] = {"session", PC_ERR_SESSION, PC_SESSION_NULL, "MPI_SESSION_NULL"},
    [PC_KIND_WIN] = {"window", PC_ERR_WIN, PC_WIN_NULL, "MPI_WIN_NULL"},
    [PC_KIND_FILE] = {"file", PC_ERR_FILE, PC_FILE_NULL, "MPI_FILE_NULL"},
};

const char *pc_kind_noun(enum pc_kind kind)
{
    return kinds[kind].noun;
}

int pc_kind_error(enum pc_kind kind)
{
    return kinds[kind].error;
}

uint32_t pc_kind_null(enum pc_kind kind)
{
    return kinds[kind].null;
}

const char *pc_kind_null_name(enum pc_kind kind)
{
    return kinds[kind].null_name;
}

void pc_anytime_lock(void)
{
    pthread_mutex_lock(&anytime);
}

void pc_anytime_unlock(void)
{
    pthread_mutex_unlock(&anytime);
}

uint32_t pc_object_add_anytime(struct pc_object *object)
{
    pc_anytime_lock();
    uint32_t handle = pc_handle_add(&pc_handle_tables[object->kind], object);
    pc_anytime_unlock();
    return handle;
}

void pc_object_destroy(struct pc_object *object)
{
    if (pc_object_is_predefined(object))
        return;
    if (object->handle) {
        enum pc_kind kind = object->kind;
        pc_table_lock(kind);
        pc_handle_remove(&pc_handle_tables[kind], object->handle);
        pc_table_unlock(kind);
    }
    object->destroy(object);
}

int pc_object_check_room(enum pc_kind kind)
{
    if (pc_object_has_room(kind))
        return 0;
    return pc_fail(PC_ERR_NO_MEM, "all %u %s handles are in use. Free those that are not needed.",
                   pc_handle_tables[kind].slots, kinds[kind].noun);
}

void pc_object_out_of_handles(enum pc_kind kind)
{
    pc_object_check_room(kind);
    pc_die("%s", pc_failure());
}
