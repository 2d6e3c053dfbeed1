/* Makes the datatype that a model describes, through MPI's constructors. */
#pragma once

#include "check.h"
#include "model.h"

/* The model's arguments, in each of the C types that some constructor wants. */
struct arguments {
    MPI_Count lengths[MOST_BLOCKS], places[MOST_BLOCKS], sizes[MOST_DIMENSIONS];
    MPI_Aint addresses[MOST_BLOCKS];
    int distributions[MOST_DIMENSIONS], dargs[MOST_DIMENSIONS], order;
    MPI_Datatype members[MOST_BLOCKS];
};

static inline MPI_Datatype named_type(enum element element)
{
    MPI_Datatype types[] = {MPI_CHAR,      MPI_SHORT,     MPI_INT, MPI_DOUBLE, MPI_C_DOUBLE_COMPLEX,
                            MPI_SHORT_INT, MPI_DOUBLE_INT};
    return types[element];
}

static inline struct arguments arguments_of(const struct model *model)
{
    const int distributions[] = {MPI_DISTRIBUTE_NONE, MPI_DISTRIBUTE_BLOCK, MPI_DISTRIBUTE_CYCLIC};
    struct arguments all = {.order = model->fortran_order ? MPI_ORDER_FORTRAN : MPI_ORDER_C};
    for (int i = 0; i < MOST_BLOCKS; i++) {
        all.lengths[i] = model->lengths[i];
        all.places[i] = all.addresses[i] = model->places[i];
    }
    for (int i = 0; i < MOST_DIMENSIONS; i++) {
        all.sizes[i] = model->sizes[i];
        all.distributions[i] = distributions[model->distributions[i]];
        all.dargs[i] = model->lengths[i] ? model->lengths[i] : MPI_DISTRIBUTE_DFLT_DARG;
    }
    return all;
}

static inline int make_narrow(const struct model *m, const struct arguments *a, MPI_Datatype *type)
{
    MPI_Datatype old = a->members[0];
    switch (m->constructor) {
    case CONTIGUOUS:
        return MPI_Type_contiguous(m->count, old, type);
    case VECTOR:
        return MPI_Type_vector(m->count, m->lengths[0], m->stride, old, type);
    case HVECTOR:
        return MPI_Type_create_hvector(m->count, m->lengths[0], m->stride, old, type);
    case INDEXED:
        return MPI_Type_indexed(m->count, m->lengths, m->places, old, type);
    case HINDEXED:
        return MPI_Type_create_hindexed(m->count, m->lengths, a->addresses, old, type);
    case INDEXED_BLOCK:
        return MPI_Type_create_indexed_block(m->count, m->lengths[0], m->places, old, type);
    case HINDEXED_BLOCK:
        return MPI_Type_create_hindexed_block(m->count, m->lengths[0], a->addresses, old, type);
    case STRUCT:
        return MPI_Type_create_struct(m->count, m->lengths, a->addresses, a->members, type);
    case RESIZED:
        return MPI_Type_create_resized(old, m->new_lb, m->new_extent, type);
    case SUBARRAY:
        return MPI_Type_create_subarray(m->count, m->sizes, m->lengths, m->places, a->order, old,
                                        type);
    case DARRAY:
        return MPI_Type_create_darray(m->processes, m->rank, m->count, m->sizes, a->distributions,
                                      a->dargs, m->grid, a->order, old, type);
    default:
        return MPI_Type_dup(old, type);
    }
}

static inline int make_large(const struct model *m, const struct arguments *a, MPI_Datatype *type)
{
    MPI_Datatype old = a->members[0];
    switch (m->constructor) {
    case CONTIGUOUS:
        return MPI_Type_contiguous_c(m->count, old, type);
    case VECTOR:
        return MPI_Type_vector_c(m->count, m->lengths[0], m->stride, old, type);
    case HVECTOR:
        return MPI_Type_create_hvector_c(m->count, m->lengths[0], m->stride, old, type);
    case INDEXED:
        return MPI_Type_indexed_c(m->count, a->lengths, a->places, old, type);
    case HINDEXED:
        return MPI_Type_create_hindexed_c(m->count, a->lengths, a->places, old, type);
    case INDEXED_BLOCK:
        return MPI_Type_create_indexed_block_c(m->count, m->lengths[0], a->places, old, type);
    case HINDEXED_BLOCK:
        return MPI_Type_create_hindexed_block_c(m->count, m->lengths[0], a->places, old, type);
    case STRUCT:
        return MPI_Type_create_struct_c(m->count, a->lengths, a->places, a->members, type);
    case RESIZED:
        return MPI_Type_create_resized_c(old, m->new_lb, m->new_extent, type);
    case SUBARRAY:
        return MPI_Type_create_subarray_c(m->count, a->sizes, a->lengths, a->places, a->order, old,
                                          type);
    default:
        return MPI_Type_create_darray_c(m->processes, m->rank, m->count, a->sizes, a->distributions,
                                        a->dargs, m->grid, a->order, old, type);
    }
}

static inline void free_type(const struct model *model, MPI_Datatype type)
{
    if (model->constructor != ELEMENT)
        MPI_Type_free(&type);
}

/* The members are freed at once: the result must not need their handles. */
static inline MPI_Datatype make_type(const struct model *model)
{
    if (model->constructor == ELEMENT)
        return named_type(model->element);
    struct arguments arguments = arguments_of(model);
    for (int i = 0; i < model->member_count; i++)
        arguments.members[i] = make_type(model->members[i]);
    MPI_Datatype type;
    CHECK_EQ((model->large ? make_large : make_narrow)(model, &arguments, &type), MPI_SUCCESS);
    for (int i = 0; i < model->member_count; i++)
        free_type(model->members[i], arguments.members[i]);
    return type;
}
