#include "transport/net/buffer.h"

#include "base/error.h"
#include "base/memory.h"

struct buffer {
    struct pc_operation operation;
    struct buffer *next_spare;
    struct pc_list node;
    _Alignas(16) char bytes[];
};

/* A closing endpoint gives back none of those that it holds. */
static struct pc_list all = PC_LIST_EMPTY(all);

/* Short and long. Each keeps spares for a window of packets. */
static struct {
    struct buffer *first;
    int count, most;
} spares[2] = {{.most = PC_WINDOW / PC_SHORT_PAYLOAD}, {.most = PC_WINDOW / PC_LONG_PAYLOAD}};

PC_NOINLINE static struct buffer *new_buffer(bool is_long)
{
    size_t bytes = sizeof(struct pc_frame) + (is_long ? PC_LONG_PAYLOAD : PC_SHORT_PAYLOAD);
    struct buffer *buffer = pc_resize(NULL, 1, sizeof *buffer + bytes);
    buffer->operation = (struct pc_operation){.bytes = buffer->bytes,
                                              .is_tagged = is_long,
                                              .tag = pc_frame_key & pc_fabric_limits.tag_mask};
    if (!pc_fabric_register(&buffer->operation, bytes))
        pc_die("%s", pc_failure());
    pc_list_append(&all, &buffer->node);
    return buffer;
}

struct pc_operation *pc_buffer_take(enum pc_operation_kind kind, size_t payload)
{
    bool is_long = payload > PC_SHORT_PAYLOAD;
    struct buffer *buffer = spares[is_long].first;
    if (pc_likely(buffer)) {
        spares[is_long].first = buffer->next_spare;
        spares[is_long].count--;
    } else {
        buffer = new_buffer(is_long);
    }
    buffer->operation.kind = kind;
    buffer->operation.wire = NULL;
    buffer->operation.length = sizeof(struct pc_frame) + payload;
    return &buffer->operation;
}

void pc_buffer_give_back(struct pc_operation *operation)
{
    struct buffer *buffer = PC_CONTAINER(operation, struct buffer, operation);
    bool is_long = operation->is_tagged;
    if (pc_unlikely(spares[is_long].count == spares[is_long].most)) {
        pc_fabric_deregister(operation);
        pc_list_remove(&buffer->node);
        free(buffer);
        return;
    }
    buffer->next_spare = spares[is_long].first;
    spares[is_long].first = buffer;
    spares[is_long].count++;
}
