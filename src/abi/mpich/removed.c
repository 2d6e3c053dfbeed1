#include "abi/mpich/removed.h"

#include "base/memory.h"

struct markers {
    bool has_lower, has_upper;
    int64_t lower, upper;
};

static bool is_marker(MPI_Datatype handle)
{
    return handle == MPI_LB || handle == MPI_UB;
}

static int make_struct(int64_t count, struct pc_numbers lengths, struct pc_numbers displacements,
                       const MPI_Datatype handles[], struct pc_type **type, bool large)
{
    struct pc_type **members = NULL;
    int error = in_member_types("array_of_types", handles, count, &members);
    if (!error)
        error = pc_type_create_struct(count, lengths, displacements, members, type, large);
    free(members);
    return error;
}

static void note_marker(struct markers *markers, MPI_Datatype marker, int64_t place)
{
    if (marker == MPI_LB) {
        markers->lower = markers->has_lower ? pc_min(markers->lower, place) : place;
        markers->has_lower = true;
    } else {
        markers->upper = markers->has_upper ? pc_max(markers->upper, place) : place;
        markers->has_upper = true;
    }
}

/* A bound that has no marker follows the data, and the markers of the other kind. */
static int resize(struct pc_type *plain, const struct markers *markers, struct pc_type **type,
                  bool large)
{
    int64_t lower = markers->lower, upper = markers->upper, extent;
    if (!markers->has_lower)
        lower = pc_min(plain->lb, upper);
    if (!markers->has_upper)
        upper = pc_max(plain->lb + plain->extent, lower);
    if (__builtin_sub_overflow(upper, lower, &extent))
        return pc_fail(PC_ERR_ARG, "MPI_LB and MPI_UB are too far apart for a 64-bit extent.");
    return pc_type_create_resized(plain, lower, extent, type, large);
}

/* Each marker leaves an empty block behind, so that errors still name the right index. */
static int make_marked(int64_t count, struct pc_numbers lengths, struct pc_numbers displacements,
                       const MPI_Datatype handles[], struct pc_type **type, bool large)
{
    MPI_Datatype *kept = pc_alloc_array((size_t)count, sizeof *kept);
    int64_t *kept_lengths = pc_alloc_array((size_t)count, sizeof *kept_lengths);
    struct markers markers = {0};
    for (int64_t i = 0; i < count; i++) {
        bool marks = is_marker(handles[i]);
        kept[i] = marks ? MPI_BYTE : handles[i];
        kept_lengths[i] = marks ? pc_min(pc_number(lengths, i), 0) : pc_number(lengths, i);
        if (marks && pc_number(lengths, i) > 0)
            note_marker(&markers, handles[i], pc_number(displacements, i));
    }
    int error = make_struct(count, PC_NUMBERS(kept_lengths), displacements, kept, type, large);
    if (!error && (markers.has_lower || markers.has_upper)) {
        struct pc_type *plain = *type;
        error = resize(plain, &markers, type, large);
        pc_release(plain);
    }
    free(kept);
    free(kept_lengths);
    return error;
}

int abi_type_create_struct(int64_t count, struct pc_numbers lengths,
                           struct pc_numbers displacements, const MPI_Datatype handles[],
                           struct pc_type **type, bool large)
{
    for (int64_t i = 0; handles && i < count; i++)
        if (is_marker(handles[i]))
            return make_marked(count, lengths, displacements, handles, type, large);
    return make_struct(count, lengths, displacements, handles, type, large);
}
