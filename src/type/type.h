/* Datatypes. A type never changes once it is made, apart from being committed.
 *
 * It has three independent parts: the layout says where its bytes are (layout.h), the signature
 * what they mean (signature.h), and the recipe how the user made it (recipe.h).
 */
#pragma once

#include "object/object.h"
#include "type/layout.h"

/* The standard's groups of predefined types, which decide the operations that apply. */
enum pc_type_class {
    PC_CLASS_NONE,    /* derived types, MPI_PACKED, MPI_WCHAR */
    PC_CLASS_INTEGER, /* of C or Fortran, MPI_AINT, MPI_COUNT, MPI_OFFSET, and MPI_CHAR */
    PC_CLASS_REAL,
    PC_CLASS_COMPLEX,
    PC_CLASS_LOGICAL,
    PC_CLASS_BYTE,
    PC_CLASS_PAIR,
};

/* How a number is stored. A complex number is two of these. */
enum pc_scalar {
    PC_I8,
    PC_I16,
    PC_I32,
    PC_I64,
    PC_I128,
    PC_U8,
    PC_U16,
    PC_U32,
    PC_U64,
    PC_F16,
    PC_F32,
    PC_F64,
    PC_F128,
    PC_LONG_REAL, /* C's long double */
};

struct pc_type {
    struct pc_entity entity;
    int64_t size; /* bytes of data in one item */
    int64_t lb, extent, true_lb, true_extent;
    bool committed;
    bool dense;      /* one item is one run of bytes from true_lb, in type-map order */
    bool contiguous; /* and so is any number of items */
    bool ascending;  /* within an item, displacements never decrease */
    bool disjoint;   /* and each element ends before the next begins */
    bool resized;    /* the bounds were set, here or in a member, and do not follow the data */
    bool permanent;  /* predefined, with a name or without: users cannot free it */
    uint8_t alignment;
    uint8_t class, scalar;     /* enum pc_type_class, enum pc_scalar */
    uint16_t depth;            /* of nested constructors */
    uint32_t lent;             /* how many of `users` are calls to a user's function */
    int64_t last;              /* the displacement of the last element */
    int64_t items_known_apart; /* the checker has found that so many do not overlap */
    int64_t elements, external_size;
    struct pc_piece item, items;    /* the layout of one item, and of any number */
    struct pc_type *unit;           /* the signature is this type's, repeated; NULL if size is 0 */
    struct pc_signature *signature; /* set if `unit` is the type itself, and not one element */
    struct pc_recipe *recipe;       /* NULL for a named type */
};

/* Makes the predefined datatypes and operations usable. Safe to call again. */
void pc_types_start(void);

/* A predefined type by its constant: pc_builtin_type(PC_INT). */
static inline struct pc_type *pc_builtin_type(uint32_t handle)
{
    return (struct pc_type *)pc_predefined[handle];
}

/* The one predefined type that all the data consists of, or NULL if there are several or no data.
 * It may be a pair such as MPI_DOUBLE_INT. Its `class` and `size` say which atomics suit it.
 * For a type from MPI_Type_create_f90_real and the like, it is the named type of the same form. */
static inline struct pc_type *pc_type_basic(const struct pc_type *type)
{
    return type->unit && type->unit->permanent ? type->unit : NULL;
}

/* Whether `ascending`, or `disjoint`, holds over any number of items. */
static inline bool pc_type_tiles_ascending(const struct pc_type *type)
{
    return type->ascending && type->last - type->true_lb <= type->extent;
}

static inline bool pc_type_tiles_disjoint(const struct pc_type *type)
{
    return type->disjoint && type->true_extent <= type->extent;
}

/* For messages: the type's name, or "a datatype without a name". */
const char *pc_type_label(const struct pc_type *type);

/* How many whole basic elements the first `bytes` of a stream of this type hold, or -1 if they
 * end inside one; and the reverse, which gives -1 if that overflows. A pair is two elements. */
int64_t pc_type_elements_in(const struct pc_type *type, int64_t bytes);
int64_t pc_type_bytes_in(const struct pc_type *type, int64_t elements);

/* For calling a user's function: gives a handle that works until pc_type_take_back, even if the
 * user has freed the type. */
static inline uint32_t pc_type_lend(struct pc_type *type)
{
    type->lent++;
    return pc_object_publish(pc_hold(type));
}

static inline void pc_type_take_back(struct pc_type *type)
{
    type->lent--;
    pc_object_withdraw(&type->entity.object);
}
