#include "transport/net/buffer.h"

#include "base/error.h"
#include "base/memory.h"

/* Each size has twice the payload of the one before. */
enum { SMALLEST = 128, SIZES = 10, BYTES_KEPT_PER_SIZE = 2 << 20 };

_Static_assert(SMALLEST << (SIZES - 1) == PC_FRAME_PAYLOAD_MOST,
               "the largest size holds any frame");

struct buffer {
    struct pc_operation operation;
    struct buffer *next_spare;
    int size;
    _Alignas(16) char bytes[];
};

static struct {
    struct buffer *first;
    size_t bytes;
} spares[SIZES];

static size_t footprint(int size)
{
    return sizeof(struct buffer) + sizeof(struct pc_frame) + ((size_t)SMALLEST << size);
}

static struct buffer *new_buffer(int size)
{
    struct buffer *buffer = pc_resize(NULL, 1, footprint(size));
    *buffer = (struct buffer){.operation.bytes = buffer->bytes, .size = size};
    if (!pc_fabric_register(&buffer->operation, footprint(size) - sizeof *buffer))
        pc_die("%s", pc_failure());
    return buffer;
}

struct pc_operation *pc_buffer_take(enum pc_operation_kind kind, size_t payload)
{
    int size = 0;
    while ((size_t)SMALLEST << size < payload)
        size++;
    struct buffer *buffer = spares[size].first;
    if (buffer) {
        spares[size].first = buffer->next_spare;
        spares[size].bytes -= footprint(size);
    } else {
        buffer = new_buffer(size);
    }
    buffer->operation.kind = kind;
    buffer->operation.wire = NULL;
    buffer->operation.length = sizeof(struct pc_frame) + payload;
    return &buffer->operation;
}

void pc_buffer_give_back(struct pc_operation *operation)
{
    struct buffer *buffer = PC_CONTAINER(operation, struct buffer, operation);
    if (spares[buffer->size].bytes >= BYTES_KEPT_PER_SIZE) {
        pc_fabric_deregister(operation);
        free(buffer);
        return;
    }
    buffer->next_spare = spares[buffer->size].first;
    spares[buffer->size].first = buffer;
    spares[buffer->size].bytes += footprint(buffer->size);
}
