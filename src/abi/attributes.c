#include "abi/attributes.h"

#include "abi/errors.h"
#include "base/memory.h"
#include "job/job.h"
#include "job/spread.h"
#include "runtime/environment.h"
#include "window/window.h"

static int keyval_out(const struct pc_keyval *key)
{
    return (int)abi_handle_out(PC_KIND_KEYVAL, key->object.handle);
}

static void *as_c_sees(struct pc_attribute_value *value)
{
    return value->form == PC_VALUE_POINTER ? value->pointer
           : value->form == PC_VALUE_INT   ? (void *)&value->integer
                                           : (void *)&value->aint;
}

static int copy_as_it_is(const struct pc_keyval *key, const struct pc_entity *from,
                         struct pc_attribute_value *value, struct pc_attribute_value *copy,
                         bool *keep)
{
    (void)key, (void)from;
    *copy = *value;
    *keep = true;
    return 0;
}

/* Windows are never copied. */
static int call_copy(const struct pc_keyval *key, const struct pc_entity *from,
                     struct pc_attribute_value *value, struct pc_attribute_value *copy, bool *keep)
{
    const struct key_functions *user = key->callbacks.closure.context;
    intptr_t handle = abi_handle_out(user->kind, from->object.handle);
    int code, flag = 0, keyval = keyval_out(key);
    if (user->kind == PC_KIND_COMM)
        code = ((MPI_Comm_copy_attr_function *)user->copy)(
            (MPI_Comm)handle, keyval, user->extra_state, as_c_sees(value), &copy->pointer, &flag);
    else
        code = ((MPI_Type_copy_attr_function *)user->copy)((MPI_Datatype)handle, keyval,
                                                           user->extra_state, as_c_sees(value),
                                                           &copy->pointer, &flag);
    *keep = flag;
    return abi_code_in(code);
}

static int call_erase(const struct pc_keyval *key, const struct pc_entity *owner,
                      struct pc_attribute_value *value)
{
    const struct key_functions *user = key->callbacks.closure.context;
    intptr_t handle = abi_handle_out(user->kind, owner->object.handle);
    int code, keyval = keyval_out(key);
    if (user->kind == PC_KIND_COMM)
        code = ((MPI_Comm_delete_attr_function *)user->erase)((MPI_Comm)handle, keyval,
                                                              as_c_sees(value), user->extra_state);
    else if (user->kind == PC_KIND_TYPE)
        code = ((MPI_Type_delete_attr_function *)user->erase)((MPI_Datatype)handle, keyval,
                                                              as_c_sees(value), user->extra_state);
    else
        code = ((MPI_Win_delete_attr_function *)user->erase)((MPI_Win)handle, keyval,
                                                             as_c_sees(value), user->extra_state);
    return abi_code_in(code);
}

/* In either ABI, the null functions are NULL and all the dup functions are one value. */
int abi_create_keyval(const struct key_functions *functions, int *keyval)
{
    int error = pc_object_check_room(PC_KIND_KEYVAL);
    if (error)
        return error;
    struct pc_keyval_callbacks callbacks = {
        .erase = functions->erase ? call_erase : NULL,
        .closure = {pc_clone(functions, sizeof *functions), free},
    };
    if (functions->copy)
        callbacks.copy =
            functions->copy == (void (*)(void))MPI_COMM_DUP_FN ? copy_as_it_is : call_copy;
    struct pc_keyval *key = pc_keyval_new(functions->kind, &callbacks);
    pc_object_publish(&key->object);
    *keyval = keyval_out(key);
    return 0;
}

static int in_keyval(int keyval, enum pc_kind kind, struct pc_keyval **key)
{
    int predefined;
    if (keyval == MPI_KEYVAL_INVALID)
        return pc_fail(PC_ERR_KEYVAL, "keyval is MPI_KEYVAL_INVALID.");
    if (abi_predefined_key_in(keyval, &predefined))
        return pc_fail(
            PC_ERR_KEYVAL,
            "keyval is %d, a predefined key, which can only be read, and only from a %s.", keyval,
            predefined >= PC_WIN_BASE ? "window" : "communicator");
    *key = pc_keyval_find(abi_handle_in(PC_KIND_KEYVAL, (unsigned)keyval));
    if (!*key)
        return bad_handle("keyval", PC_KIND_KEYVAL, (unsigned)keyval);
    if ((*key)->owner != kind)
        return pc_fail(PC_ERR_KEYVAL, "keyval is 0x%x, which was made for a %s, not for a %s.",
                       (unsigned)keyval, pc_kind_noun((*key)->owner), pc_kind_noun(kind));
    return 0;
}

int abi_free_keyval(enum pc_kind kind, int *keyval)
{
    struct pc_keyval *key;
    int error = in_keyval(*keyval, kind, &key);
    if (error)
        return error;
    /* Libraries free a key from its delete callback, which runs once for each attribute. */
    if (key->object.users)
        pc_object_withdraw(&key->object);
    *keyval = MPI_KEYVAL_INVALID;
    return 0;
}

int abi_set_attr(struct pc_entity *entity, int keyval, void *value)
{
    struct pc_keyval *key;
    int error = in_keyval(keyval, entity->object.kind, &key);
    if (error)
        return error;
    return pc_attribute_set(entity, key,
                            (struct pc_attribute_value){PC_VALUE_POINTER, {.pointer = value}});
}

int abi_delete_attr(struct pc_entity *entity, int keyval)
{
    struct pc_keyval *key;
    int error = in_keyval(keyval, entity->object.kind, &key);
    return error ? error : pc_attribute_delete(entity, key);
}

static int job_fact(int key)
{
    switch (key) {
    case PC_TAG_UB:
        return INT_MAX;
    case PC_IO:
        return MPI_ANY_SOURCE;
    case PC_HOST:
        return MPI_PROC_NULL;
    case PC_WTIME_IS_GLOBAL:
        return pc_spread.hosts == 1; /* one host has one clock */
    case PC_APPNUM:
        return pc_self.appnum;
    case PC_LASTUSEDCODE:
        return (int)pc_max(MPI_ERR_LASTCODE, pc_error_last_used());
    default:
        return pc_universe_size();
    }
}

static int *comm_attribute(int key)
{
    static int values[PC_UNIVERSE_SIZE - PC_TAG_UB + 1];
    int *value = &values[key - PC_TAG_UB], fact = job_fact(key);
    if (*value != fact) /* other threads may be reading it */
        *value = fact;
    return value;
}

/* The address of a lasting int with this value. */
static const int *window_constant(int value)
{
    static const int constants[] = {MPI_WIN_FLAVOR_CREATE,  MPI_WIN_FLAVOR_ALLOCATE,
                                    MPI_WIN_FLAVOR_DYNAMIC, MPI_WIN_FLAVOR_SHARED,
                                    MPI_WIN_UNIFIED,        MPI_WIN_SEPARATE};
    size_t i = 0;
    while (i + 1 < PC_COUNT_OF(constants) && constants[i] != value)
        i++;
    return &constants[i];
}

static const void *window_attribute(const struct pc_win *win, int key)
{
    switch (key) {
    case PC_WIN_BASE:
        return win->base;
    case PC_WIN_SIZE:
        return &win->size;
    case PC_WIN_DISP_UNIT:
        return &win->disp_unit;
    case PC_WIN_CREATE_FLAVOR:
        return window_constant(abi_window_flavor_out(win->flavor));
    default:
        return window_constant(abi_window_model_out(win->model));
    }
}

int abi_get_attr(struct pc_entity *entity, int keyval, void **value, bool *found)
{
    enum pc_kind kind = entity->object.kind;
    int predefined = PC_KEYVAL_INVALID;
    abi_predefined_key_in(keyval, &predefined);
    *found = true;
    if (kind == PC_KIND_COMM && predefined >= PC_TAG_UB && predefined <= PC_UNIVERSE_SIZE) {
        *value = comm_attribute(predefined);
        return 0;
    }
    if (kind == PC_KIND_WIN && predefined >= PC_WIN_BASE) {
        *value = (void *)window_attribute((struct pc_win *)entity, predefined);
        return 0;
    }
    struct pc_keyval *key;
    int error = in_keyval(keyval, kind, &key);
    if (error)
        return error;
    struct pc_attribute_value *stored = pc_attribute_get(entity, key);
    *found = stored;
    if (stored)
        *value = as_c_sees(stored);
    return 0;
}
