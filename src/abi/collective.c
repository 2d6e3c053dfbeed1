#include "abi/collective.h"

#include "base/memory.h"

#include <stdio.h>

int in_intracomm(MPI_Comm handle, struct pc_comm **comm, struct role *role)
{
    int error = in_anycomm(handle, comm, role);
    return error ? error : pc_comm_require_intra(*comm, "comm");
}

int in_neighborhood(MPI_Comm handle, struct pc_comm **comm, struct role *role)
{
    int error = in_anycomm(handle, comm, role);
    if (error)
        return error;
    struct pc_attachment *topology = (*comm)->attached[PC_SLOT_TOPOLOGY];
    if (!topology)
        return pc_fail(PC_ERR_TOPOLOGY, "comm has no topology, so its ranks have no neighbours.");
    role->neighbors = PC_CONTAINER(topology, struct pc_neighbors, attachment);
    role->sources = role->neighbors->source_count;
    role->destinations = role->neighbors->destination_count;
    return 0;
}

void describe_bad_root(int root, const struct pc_comm *comm)
{
    pc_describe_failure("root is %d, and must be %sfrom 0 to %d.", root,
                        pc_comm_is_inter(comm) ? "MPI_ROOT, MPI_PROC_NULL or " : "",
                        comm->target->size - 1);
}

int in_many_copies(const struct data_names *names, const struct operand *operand)
{
    const struct pc_data *data = &operand->data;
    int64_t items, product;
    if (__builtin_mul_overflow(data->count, operand->copies, &items) ||
        __builtin_mul_overflow(items, data->type->size, &product) ||
        __builtin_mul_overflow(items, data->type->extent, &product))
        return pc_fail(PC_ERR_COUNT, "%s is %lld, and %d such blocks overflow a 64-bit size.",
                       names->count, (long long)data->count, operand->copies);
    return 0;
}

/* Adds one count of a list to the total, in items or in bytes. */
static int add_count(const char *name, struct pc_numbers counts, int index, int64_t unit,
                     int64_t *total)
{
    int64_t count = pc_number(counts, index), amount;
    if (count < 0)
        return pc_fail(PC_ERR_COUNT, "%s[%d] is %lld, and must not be negative.", name, index,
                       (long long)count);
    if (__builtin_mul_overflow(count, unit, &amount) ||
        __builtin_add_overflow(*total, amount, total))
        return pc_fail(PC_ERR_COUNT, "%s[%d] is %lld, and so many items overflow a 64-bit size.",
                       name, index, (long long)count);
    return 0;
}

static int check_place(const struct list_names *names, const struct pc_blocks *blocks, int index,
                       const struct pc_type *type)
{
    enum { FIRST_PAGE = 4096 };
    int64_t count = pc_number(blocks->counts, index);
    int64_t displacement = pc_number(blocks->displacements, index), offset, span;
    if (!count)
        return 0;
    if (__builtin_mul_overflow(displacement, blocks->types ? 1 : type->extent, &offset) ||
        __builtin_mul_overflow(count, type->extent, &span))
        return pc_fail(PC_ERR_ARG, "%s[%d] is %lld, and that block overflows a 64-bit address.",
                       names->displacements, index, (long long)displacement);
    if (!type->size)
        return 0;
    if (blocks->base == MPI_IN_PLACE)
        return pc_fail(PC_ERR_BUFFER, "%s is MPI_IN_PLACE, which is not allowed here.",
                       names->buffer);
    if (!blocks->base && (uint64_t)offset + (uint64_t)type->true_lb < FIRST_PAGE)
        return pc_fail(PC_ERR_BUFFER, "%s is NULL, and %s[%d] is %lld.", names->buffer,
                       names->counts, index, (long long)count);
    return 0;
}

static int check_blocks(const struct list_names *names, const struct pc_blocks *blocks, int length)
{
    int64_t bytes = 0;
    int error = 0;
    for (int i = 0; i < length && !error; i++) {
        const struct pc_type *type = blocks->types ? blocks->types[i] : blocks->type;
        error = add_count(names->counts, blocks->counts, i, type->size, &bytes);
        if (!error)
            error = check_place(names, blocks, i, type);
    }
    return error;
}

static int in_lists(const struct list_names *names, const void *buffer, struct pc_numbers counts,
                    struct pc_numbers displacements, int length, struct operand *operand)
{
    operand->listed = true;
    operand->copies = length;
    operand->blocks = (struct pc_blocks){
        .base = (void *)buffer, .counts = counts, .displacements = displacements};
    int error = in_array(names->counts, counts.items, length);
    return error ? error : in_array(names->displacements, displacements.items, length);
}

int in_blocks(const struct list_names *names, const void *buffer, struct pc_numbers counts,
              struct pc_numbers displacements, MPI_Datatype type, int length,
              struct operand *operand)
{
    int error = in_lists(names, buffer, counts, displacements, length, operand);
    if (!error)
        error = in_committed(names->types, type, &operand->blocks.type);
    return error ? error : check_blocks(names, &operand->blocks, length);
}

/* Programs often leave the type of an empty block unset. */
static int in_block_type(const char *name, const MPI_Datatype *handles, int index,
                         struct operand *operand)
{
    struct pc_type **type = &operand->types[index];
    *type = pc_number(operand->blocks.counts, index)
                ? find_object(PC_KIND_TYPE, (intptr_t)handles[index])
                : pc_builtin_type(PC_BYTE);
    if (pc_likely(*type && (*type)->committed))
        return 0;
    char item[32];
    snprintf(item, sizeof item, "%s[%d]", name, index);
    return in_committed(item, handles[index], type);
}

int in_typed_blocks(const struct list_names *names, const void *buffer, struct pc_numbers counts,
                    struct pc_numbers displacements, const MPI_Datatype *types, int length,
                    struct operand *operand)
{
    int error = in_lists(names, buffer, counts, displacements, length, operand);
    if (!error)
        error = in_array(names->types, types, length);
    operand->types = pc_alloc_array((size_t)length + 1, sizeof(struct pc_type *));
    operand->blocks.types = operand->types;
    for (int i = 0; i < length && !error; i++)
        error = in_block_type(names->types, types, i, operand);
    return error ? error : check_blocks(names, &operand->blocks, length);
}

int in_shares(const char *name, const void *buffer, struct pc_numbers counts, MPI_Datatype type,
              const struct role *role, bool holds_all, struct operand *operand)
{
    int size = role->comm->local->size;
    int64_t total = 0;
    int error = in_array("recvcounts", counts.items, size);
    for (int i = 0; i < size && !error; i++)
        error = add_count("recvcounts", counts, i, 1, &total);
    if (error)
        return error;
    struct data_names names = {name, holds_all ? "the sum of recvcounts" : "this rank's count",
                               "datatype"};
    error = in_copies(&names, buffer, holds_all ? total : pc_number(counts, role->comm->rank), type,
                      1, operand);
    operand->blocks =
        (struct pc_blocks){.base = (void *)buffer, .type = operand->data.type, .counts = counts};
    return error;
}

static bool surely_overlap(struct pc_data a, struct pc_data b)
{
    uintptr_t a_start = (uintptr_t)pc_data_start(&a), b_start = (uintptr_t)pc_data_start(&b);
    if (!pc_data_size(&a) || !pc_data_size(&b))
        return false;
    if (a_start < b_start)
        return pc_data_is_run(&a) && b_start - a_start < (uintptr_t)pc_data_size(&a);
    return a_start == b_start ||
           (pc_data_is_run(&b) && a_start - b_start < (uintptr_t)pc_data_size(&b));
}

/* A listed block that goes to or comes from a real rank, or else the whole of the buffer. */
static struct pc_data part_of(const struct operand *operand, int index, const int *peers)
{
    if (!operand->listed)
        return pc_items(&operand->data, 0, operand->data.count * operand->copies);
    if (index >= operand->copies || (peers && peers[index] == PC_PROC_NULL))
        return pc_bytes(NULL, 0);
    return pc_block(&operand->blocks, index);
}

/* Of two lists, only blocks with the same index are compared, which keeps the cost linear. */
int in_apart_closely(const struct role *role, const struct operand *send,
                     const struct operand *receive)
{
    const struct pc_neighbors *neighbors = role->neighbors;
    int parts = receive->listed ? receive->copies : send->listed ? send->copies : 1;
    for (int i = 0; i < parts; i++)
        if (surely_overlap(part_of(send, i, neighbors ? neighbors->destinations : NULL),
                           part_of(receive, i, neighbors ? neighbors->sources : NULL)))
            return pc_fail(PC_ERR_BUFFER, "sendbuf and recvbuf overlap. Use separate buffers%s.",
                           neighbors || !role->in_place ? "" : ", or MPI_IN_PLACE");
    return 0;
}

void abi_measure_operand(const struct operand *operand)
{
    int64_t bytes = 0;
    if (operand->used && !operand->listed)
        bytes = pc_data_size(&operand->data) * operand->copies;
    for (int i = 0; operand->used && operand->listed && i < operand->copies; i++) {
        struct pc_data block = pc_block(&operand->blocks, i);
        bytes += block.count ? pc_data_size(&block) : 0;
    }
    pc_profile_buffer(bytes);
}
