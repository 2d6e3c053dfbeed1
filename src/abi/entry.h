/* What every generated entry point uses.
 *
 * A function in_X checks one argument and converts it for the core. It returns 0, or an error
 * class after describing the failure. A function out_X converts a result for the user.
 */
#pragma once

#include "abi.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/numbers.h"
#include "check/checked.h"
#include "object/errhandler.h"
#include "parcell/translations.h"
#include "profile/profile.h"
#include "runtime/runtime.h"
#include "type/data.h"

#include <limits.h>

/* Most entry points are compiled small. The hot ones get all their checks inline. */
#define ABI_ENTRY __attribute__((cold))
#define ABI_HOT __attribute__((flatten))
#define ABI_TWIN __attribute__((cold, noinline, flatten)) static

/* Weak, so that a profiler's own MPI_ function wins in a static link too. */
#define ABI_ENTRY_ALIAS(name) __attribute__((cold, weak, alias(name)))
#define ABI_HOT_ALIAS(name) __attribute__((weak, alias(name)))

static inline void note_call(const char *name, void *caller, const struct pc_entity *subject)
{
    pc_lane.call = (struct pc_user_call){name, caller, subject ? subject->object.handle : 0};
}

#define CALLER __builtin_return_address(0)

static inline void enter(const char *call)
{
    if (pc_unlikely(pc_lane_mode() & PC_LANE_OBSERVED))
        pc_profile_enter(call);
    pc_lock();
}

/* A hot entry point leaves the profile, the checker and calls at the wrong time to a cold twin.
 * Returns false, without the lane, if it is the twin's turn. With no threads, this is one test. */
static inline bool enter_hot(void)
{
    unsigned mode = pc_lane_mode();
    if (pc_likely(!mode))
        return true;
    if (pc_unlikely(mode & (PC_LANE_OBSERVED | PC_LANE_STOPPED)))
        return false;
    pc_lock();
    return true;
}

static inline void depart(const char *call)
{
    pc_unlock();
    if (pc_unlikely(pc_lane_mode() & PC_LANE_OBSERVED))
        pc_profile_leave(call);
}

PC_COLD int abi_raise(int error, struct pc_entity *subject, const char *call);

static inline int leave(int error, struct pc_entity *subject, const char *call)
{
    if (pc_unlikely(error))
        return abi_raise(error, subject, call);
    depart(call);
    return MPI_SUCCESS;
}

static inline int leave_hot(int error, struct pc_entity *subject, const char *call)
{
    if (pc_unlikely(error))
        return abi_raise(error, subject, call);
    pc_unlock();
    return MPI_SUCCESS;
}

/* The tools interface has no error handlers. */
static inline int leave_tool(int error, const char *call)
{
    depart(call);
    return abi_error_out(error);
}

/* The whole of a function that the library does not support. */
int abi_refuse(enum pc_kind kind, intptr_t subject, const char *call);

static inline int in_running(void)
{
    return pc_likely(pc_running) ? 0 : pc_not_running();
}

static inline int in_pointer(const char *name, const void *pointer)
{
    return pc_likely(pointer) ? 0 : pc_fail(PC_ERR_ARG, "%s is NULL.", name);
}

static inline int in_array(const char *name, const void *array, int64_t length)
{
    if (pc_likely(array || length <= 0))
        return 0;
    return pc_fail(PC_ERR_ARG, "%s is NULL, and must hold %lld items.", name, (long long)length);
}

static inline int in_not_negative(const char *name, int64_t value, int error)
{
    if (pc_likely(value >= 0))
        return 0;
    return pc_fail(error, "%s is %lld, and must not be negative.", name, (long long)value);
}

static inline int bad_choice(const char *name, int value, const char *wanted, int error)
{
    return pc_fail(error, "%s is %d, and must be %s.", name, value, wanted);
}

#define OUT_INTEGER(place, value)                                                               \
    (sizeof *(place) == sizeof(int) && ((value) > INT_MAX || (value) < INT_MIN) ? MPI_UNDEFINED \
                                                                                : (value))

PC_COLD void describe_bad_handle(const char *name, enum pc_kind kind, intptr_t handle);

static inline void *find_object(enum pc_kind kind, intptr_t handle)
{
    return pc_object_find(kind, abi_handle_in(kind, handle));
}

static inline int bad_handle(const char *name, enum pc_kind kind, intptr_t handle)
{
    describe_bad_handle(name, kind, handle);
    int error = pc_kind_error(kind);
    if (!error)
        __builtin_unreachable();
    return error;
}

/* A macro only because `object` may be a pointer to any kind of object. */
#define IN_OBJECT(name, kind, handle, object)                    \
    (pc_likely((object) = find_object(kind, (intptr_t)(handle))) \
         ? 0                                                     \
         : bad_handle(name, kind, (intptr_t)(handle)))

static inline int in_new_handle(const char *name, const void *place, enum pc_kind kind)
{
    if (pc_unlikely(!pc_object_has_room(kind)))
        return pc_object_check_room(kind);
    return in_pointer(name, place);
}

static inline void note_origin(void *object)
{
    if (pc_unlikely(pc_checking) && object)
        pc_note_origin(object);
}

static inline intptr_t out_object(enum pc_kind kind, void *object, uint32_t null)
{
    return abi_handle_out(kind, object ? pc_object_publish_as(object, kind) : null);
}

/* Freeing a predefined object, where the core allows that, only clears the user's variable. */
static inline void out_freed(void *object)
{
    if (!pc_object_is_predefined(object))
        pc_object_withdraw(object);
}

/* For a user's callback. The handle works until pc_type_take_back. */
static inline MPI_Datatype out_lent_type(struct pc_type *type)
{
    return (MPI_Datatype)abi_handle_out(PC_KIND_TYPE, pc_type_lend(type));
}

PC_COLD void describe_uncommitted(const char *name, MPI_Datatype handle);

static inline int in_committed(const char *name, MPI_Datatype handle, struct pc_type **type)
{
    int error = IN_OBJECT(name, PC_KIND_TYPE, handle, *type);
    if (pc_likely(error || (*type)->committed))
        return error;
    describe_uncommitted(name, handle);
    return PC_ERR_TYPE;
}

struct data_names {
    const char *buffer, *count, *type;
};

/* NULL after describing the failure, unless it is MPI_DATATYPE_NULL for no items: programs written
 * for MPICH pass that. */
PC_COLD struct pc_type *in_unusual_type(const char *name, MPI_Datatype handle, int64_t count);

/* Looks closely at a buffer whose address is NULL or special, or whose size may be wrong. */
PC_COLD int in_unusual_data(const char *buffer_name, const char *count_name, struct pc_data data);

static inline int in_data(const struct data_names *names, const void *buffer, int64_t count,
                          MPI_Datatype type, struct pc_data *data)
{
    enum { SPECIAL = 16 }; /* in either ABI, the special addresses lie this near to 0 */
    data->base = (void *)buffer;
    data->count = count;
    data->type = find_object(PC_KIND_TYPE, (intptr_t)type);
    if (pc_unlikely(!data->type || !data->type->committed) &&
        !(data->type = in_unusual_type(names->type, type, count)))
        return PC_ERR_TYPE;
    uint64_t factors = (uint64_t)(count | data->type->size | data->type->extent);
    if (pc_unlikely(factors > INT32_MAX || (uintptr_t)buffer + SPECIAL < (uintptr_t)2 * SPECIAL))
        return in_unusual_data(names->buffer, names->count, *data);
    return 0;
}

/* Tells the profile of a buffer that has passed its check, or is all zeros. */
PC_COLD void abi_measure_data(const struct pc_data *data);

/* A number that is special only to the core trades places with one that is special only to the
 * user, so that it stays an invalid rank. */
static inline int abi_rank_in(int rank)
{
    if (pc_likely(rank >= 0))
        return rank;
    return rank == MPI_ANY_SOURCE  ? PC_ANY_SOURCE
           : rank == MPI_PROC_NULL ? PC_PROC_NULL
           : rank == MPI_ROOT      ? PC_ROOT
           : rank == PC_ROOT       ? MPI_ANY_SOURCE
                                   : rank;
}

static inline int abi_rank_out(int rank)
{
    if (pc_likely(rank >= 0))
        return rank;
    return rank == PC_ANY_SOURCE    ? MPI_ANY_SOURCE
           : rank == PC_PROC_NULL   ? MPI_PROC_NULL
           : rank == PC_ROOT        ? MPI_ROOT
           : rank == MPI_ANY_SOURCE ? PC_ROOT
                                    : rank;
}
