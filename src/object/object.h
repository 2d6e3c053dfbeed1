/* What every MPI object starts with: its references and its handle.
 *
 * A function that makes or returns an object gives its caller one reference. An operation holds
 * references to the objects that it uses, because users may free those early. The user's own
 * references are counted a second time in `users`: the handle finds the object only while there
 * are some. Predefined objects are static, and have their standard-ABI value as their handle.
 *
 * Any thread may make and free info objects and error handlers at any time, even while the lane
 * does no locking. So the handle tables of those two kinds are guarded by the anytime lock.
 */
#pragma once

#include "base/handle.h"
#include "parcell/constants.h"

enum pc_kind {
    PC_KIND_COMM,
    PC_KIND_TYPE,
    PC_KIND_REQUEST,
    PC_KIND_GROUP,
    PC_KIND_MESSAGE,
    PC_KIND_INFO,
    PC_KIND_OP,
    PC_KIND_ERRHANDLER,
    PC_KIND_KEYVAL,
    PC_KIND_SESSION,
    PC_KIND_WIN,
    PC_KIND_FILE,
    PC_KIND_COUNT
};

struct pc_object {
    uint32_t handle; /* 0 until the user first gets it */
    enum pc_kind kind;
    uint32_t references, users;
    void (*destroy)(struct pc_object *object); /* NULL for a predefined object */
};

/* An object that can have a name, attributes, hints and an error handler. */
struct pc_entity {
    struct pc_object object;
    struct pc_errhandler *errhandler; /* NULL means MPI_ERRORS_ARE_FATAL */
    struct pc_attributes *attributes; /* NULL while it has none */
    struct pc_info *hints;
    char *name;                     /* on the heap, or NULL */
    const struct pc_group *members; /* of an open file: who must make its collective calls */
};

/* What a user's callback is called with. `destroy`, if set, runs when the library drops it. */
struct pc_closure {
    void *context;
    void (*destroy)(void *context);
};

#define PC_PREDEFINED_OBJECT(kind_, handle_)                              \
    {                                                                     \
        .handle = (handle_), .kind = (kind_), .references = 1, .users = 1 \
    }

enum { PC_PREDEFINED_HANDLES = 0x400 };

PC_GLOBAL struct pc_object *pc_predefined[PC_PREDEFINED_HANDLES];
PC_GLOBAL struct pc_handles pc_handle_tables[PC_KIND_COUNT];

/* Never held across a callback or a wait, and never taken twice. */
void pc_anytime_lock(void);
void pc_anytime_unlock(void);

static inline bool pc_kind_is_anytime(enum pc_kind kind)
{
    return kind == PC_KIND_INFO || kind == PC_KIND_ERRHANDLER;
}

static inline void pc_table_lock(enum pc_kind kind)
{
    if (pc_unlikely(pc_kind_is_anytime(kind)))
        pc_anytime_lock();
}

static inline void pc_table_unlock(enum pc_kind kind)
{
    if (pc_unlikely(pc_kind_is_anytime(kind)))
        pc_anytime_unlock();
}

static inline void pc_object_init(struct pc_object *object, enum pc_kind kind,
                                  void (*destroy)(struct pc_object *))
{
    object->handle = 0;
    object->kind = kind;
    object->references = 1;
    object->users = 0;
    object->destroy = destroy;
}

static inline bool pc_object_is_predefined(const struct pc_object *object)
{
    return !object->destroy;
}

/* These two take any struct that starts with a pc_object, or NULL. Returns its argument. */
static inline void *pc_hold(void *any)
{
    struct pc_object *object = any;
    if (object)
        object->references++;
    return any;
}

void pc_object_destroy(struct pc_object *object);

static inline void pc_release(void *any)
{
    struct pc_object *object = any;
    if (object && --object->references == 0)
        pc_object_destroy(object);
}

/* Returns NULL unless the handle is the user's, and of this kind. */
static inline void *pc_object_find(enum pc_kind kind, uint64_t handle)
{
    struct pc_object *object;
    if (kind != PC_KIND_REQUEST && pc_likely(handle < PC_PREDEFINED_HANDLES)) {
        object = pc_predefined[handle];
        return pc_likely(object && object->kind == kind) ? object : NULL;
    }
    pc_table_lock(kind);
    object = pc_handle_find(&pc_handle_tables[kind], handle);
    pc_table_unlock(kind);
    return pc_likely(object && object->users) ? object : NULL;
}

static inline bool pc_object_has_room(enum pc_kind kind)
{
    pc_table_lock(kind);
    bool full = pc_handles_are_full(&pc_handle_tables[kind]);
    pc_table_unlock(kind);
    return !full;
}

/* Fails if no handle of this kind is left. Entry points ask before they make an object. */
int pc_object_check_room(enum pc_kind kind);

PC_COLD _Noreturn void pc_object_out_of_handles(enum pc_kind kind);

PC_COLD uint32_t pc_object_add_anytime(struct pc_object *object);

/* Passes one of the caller's references to the user, and returns the handle. */
static inline uint32_t pc_object_publish_as(struct pc_object *object, enum pc_kind kind)
{
    object->users++;
    if (pc_unlikely(object->handle))
        return object->handle;
    uint32_t handle = pc_unlikely(pc_kind_is_anytime(kind))
                          ? pc_object_add_anytime(object)
                          : pc_handle_add(&pc_handle_tables[kind], object);
    if (pc_unlikely(!handle))
        pc_object_out_of_handles(kind);
    return object->handle = handle;
}

static inline uint32_t pc_object_publish(struct pc_object *object)
{
    return pc_object_publish_as(object, object->kind);
}

/* Ends one of the user's references. */
static inline void pc_object_withdraw(struct pc_object *object)
{
    object->users--;
    pc_release(object);
}

/* Makes a static object's handle find it. */
static inline void pc_object_predefine(struct pc_object *object)
{
    pc_predefined[object->handle] = object;
}

/* "communicator", "datatype" and so on, and the error class for a bad handle of the kind. */
const char *pc_kind_noun(enum pc_kind kind);
int pc_kind_error(enum pc_kind kind);

/* The kind's null handle, and its name: "MPI_COMM_NULL". */
uint32_t pc_kind_null(enum pc_kind kind);
const char *pc_kind_null_name(enum pc_kind kind);

static inline void pc_closure_drop(const struct pc_closure *closure)
{
    if (closure->destroy)
        closure->destroy(closure->context);
}
