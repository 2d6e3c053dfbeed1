#include "abi/mpich/attributes.h"

#include "abi/errors.h"
#include "base/memory.h"

enum { FORM_POINTER = 0, FORM_AINT = 1, FORM_INT = 3 };

/* It starts as the context of any other key does. */
struct proxied_functions {
    struct key_functions user;
    MPII_Attr_copy_proxy *copy;
    MPII_Attr_delete_proxy *erase;
};

static struct pc_attribute_value value_in(void *bits, int form)
{
    if (form == FORM_INT)
        return (struct pc_attribute_value){PC_VALUE_INT, {.integer = (int)(intptr_t)bits}};
    return (struct pc_attribute_value){form == FORM_AINT ? PC_VALUE_AINT : PC_VALUE_POINTER,
                                       {.pointer = bits}};
}

static int form_of(const struct pc_attribute_value *value)
{
    return value->form == PC_VALUE_INT    ? FORM_INT
           : value->form == PC_VALUE_AINT ? FORM_AINT
                                          : FORM_POINTER;
}

static void *bits_of(const struct pc_attribute_value *value)
{
    return value->form == PC_VALUE_INT ? (void *)(intptr_t)value->integer : value->pointer;
}

static struct pc_keyval *find_key(int keyval)
{
    return pc_keyval_find(abi_handle_in(PC_KIND_KEYVAL, keyval));
}

int abi_set_attr_as(struct pc_entity *entity, int keyval, void *value, int form)
{
    int error = abi_set_attr(entity, keyval, value);
    if (!error)
        *pc_attribute_get(entity, find_key(keyval)) = value_in(value, form);
    return error;
}

/* C gets the address of each but the window's base, and Fortran gets the value. */
static void *predefined_bits(int key, void *as_c_sees)
{
    return key == PC_WIN_BASE   ? as_c_sees
           : key == PC_WIN_SIZE ? (void *)*(MPI_Aint *)as_c_sees
                                : (void *)(intptr_t)(*(int *)as_c_sees);
}

int abi_get_attr_as(struct pc_entity *entity, int keyval, void **value, bool *found, int form)
{
    int predefined = PC_KEYVAL_INVALID;
    /* Fortran's name for a predefined key is one more than C's. */
    if (keyval > 0 && keyval - 1 != MPI_KEYVAL_INVALID &&
        abi_predefined_key_in(keyval - 1, &predefined))
        keyval--;
    int error = abi_get_attr(entity, keyval, value, found);
    if (error || !*found || form == FORM_POINTER)
        return error;
    *value = abi_predefined_key_in(keyval, &predefined)
                 ? predefined_bits(predefined, *value)
                 : bits_of(pc_attribute_get(entity, find_key(keyval)));
    return 0;
}

static int handle_of(const struct pc_object *object)
{
    return (int)abi_handle_out(object->kind, object->handle);
}

static int copy_by_proxy(const struct pc_keyval *key, const struct pc_entity *from,
                         struct pc_attribute_value *value, struct pc_attribute_value *copy,
                         bool *keep)
{
    const struct proxied_functions *functions = key->callbacks.closure.context;
    void *bits = NULL;
    int flag = 0;
    int code =
        functions->copy(functions->user.copy, handle_of(&from->object), handle_of(&key->object),
                        functions->user.extra_state, form_of(value), bits_of(value), &bits, &flag);
    *copy = value_in(bits, form_of(value));
    *keep = flag;
    return abi_code_in(code);
}

static int erase_by_proxy(const struct pc_keyval *key, const struct pc_entity *owner,
                          struct pc_attribute_value *value)
{
    const struct proxied_functions *functions = key->callbacks.closure.context;
    return abi_code_in(functions->erase(functions->user.erase, handle_of(&owner->object),
                                        handle_of(&key->object), form_of(value), bits_of(value),
                                        functions->user.extra_state));
}

int abi_keyval_set_proxy(int keyval, MPII_Attr_copy_proxy *copy, MPII_Attr_delete_proxy *erase)
{
    struct pc_keyval *key = find_key(keyval);
    if (!key)
        return bad_handle("keyval", PC_KIND_KEYVAL, keyval);
    struct pc_keyval_callbacks *callbacks = &key->callbacks;
    struct proxied_functions *functions =
        pc_resize(callbacks->closure.context, 1, sizeof *functions);
    callbacks->closure.context = functions;
    functions->copy = copy;
    functions->erase = erase;
    if (functions->user.copy && functions->user.copy != (void (*)(void))MPI_DUP_FN)
        callbacks->copy = copy_by_proxy;
    if (functions->user.erase)
        callbacks->erase = erase_by_proxy;
    return 0;
}
