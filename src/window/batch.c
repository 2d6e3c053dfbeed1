#include "window/batch.h"

#include "message/stream.h"
#include "type/construct.h"
#include "type/kernel.h"
#include "type/pair.h"
#include "window/access.h"

/* Turns the start of a walk into strips. */
struct describer {
    struct pc_walker walker;
    int64_t base; /* of the layout, in the window */
    struct pc_strip *strips;
    int count;
    int64_t room; /* in the packet */
    int64_t covered;
    bool writes; /* then the bytes take room too */
};

/* Returns false unless all the runs fit. */
static bool add_strip(struct describer *describer, int64_t offset, int64_t length, int64_t count,
                      int64_t stride)
{
    int64_t room = describer->room - (int64_t)sizeof(struct pc_strip);
    if (room <= 0)
        return false;
    bool fits = !describer->writes || length * count <= room;
    if (!fits) {
        length = pc_min(length, room);
        count = room / length;
    }
    describer->strips[describer->count++] =
        (struct pc_strip){describer->base + offset, stride, (int32_t)length, (int32_t)count};
    describer->covered += length * count;
    describer->room = room - (describer->writes ? length * count : 0);
    return fits;
}

static bool add_stretch(struct pc_walker *walker, const struct pc_stretch *stretch)
{
    struct describer *describer = (struct describer *)walker;
    if (!stretch->runs && stretch->stride == stretch->size)
        return add_strip(describer, stretch->offset, stretch->size * stretch->count, 1, 0);
    if (!stretch->runs)
        return add_strip(describer, stretch->offset, stretch->size, stretch->count,
                         stretch->stride);
    for (int64_t round = 0; round < stretch->count; round++) {
        int64_t start = stretch->offset + round * stretch->stride;
        for (int64_t i = 0; i < stretch->run_count; i++)
            if (!add_strip(describer, start + stretch->runs[i].offset, stretch->runs[i].length, 1,
                           0))
                return false;
    }
    return true;
}

/* Makes the strips cover `excess` bytes fewer, which adds at most one. Returns their number. */
static int trim(struct pc_strip *strips, int count, int64_t excess)
{
    while (excess > 0) {
        struct pc_strip *last = &strips[count - 1];
        struct pc_strip rest = {last->offset + (last->count - 1) * last->stride, 0,
                                last->length - (int32_t)excess, 1};
        excess -= last->length;
        if (--last->count == 0)
            count--;
        if (rest.length > 0)
            strips[count++] = rest;
    }
    return count;
}

/* Describes up to `*bytes` of the stream in `room` bytes of strips, less what its operand takes if
 * that comes along. Only whole elements are taken. Sets `*bytes`, and returns the strips' number.
 */
static int describe(const struct pc_transfer *transfer, int64_t at, int64_t *bytes, int64_t room,
                    bool writes, struct pc_strip *strips)
{
    /* One strip is kept spare for trimming. An answer has no strips, and so has all the room. */
    struct describer describer = {.walker = {add_stretch},
                                  .base = transfer->offset,
                                  .strips = strips,
                                  .room = room - (int64_t)sizeof *strips,
                                  .writes = writes};
    int64_t most = pc_min(*bytes, room);
    if (pc_data_is_run(&transfer->layout))
        add_strip(&describer, transfer->layout.type->true_lb + at, most, 1, 0);
    else
        pc_piece_walk(pc_data_layout(&transfer->layout), at, most, &describer.walker);
    bool may_split = transfer->element && describer.covered < *bytes;
    int64_t excess = may_split ? describer.covered % transfer->element->size : 0;
    *bytes = describer.covered - excess;
    return trim(strips, describer.count, excess);
}

static void name_element(struct pc_order *order, const struct pc_type *element)
{
    if (element && element->class == PC_CLASS_PAIR) {
        order->index = pc_pair_index(element)->entity.object.handle;
        element = pc_pair_value(element);
    }
    order->value = element ? element->entity.object.handle : 0;
}

/* NULL unless the order names a predefined type, or two that make a pair. */
static struct pc_type *element_of(struct pc_order order)
{
    _Static_assert(PC_PREDEFINED_HANDLES >= 1 << 10, "an order can name only predefined handles");
    struct pc_type *element = pc_object_find(PC_KIND_TYPE, order.value);
    if (!element || !order.index)
        return element && element->class != PC_CLASS_PAIR ? element : NULL;
    struct pc_type *index = pc_object_find(PC_KIND_TYPE, order.index), *pair = NULL;
    if (index)
        pc_type_get_value_index(element, index, &pair);
    pc_release(pair); /* it is predefined */
    return pair;
}

void pc_batch_make(struct pc_batch *batch, const struct pc_transfer *transfer, int64_t at,
                   int64_t room)
{
    bool writes = at < transfer->operand_bytes;
    batch->order = (struct pc_order){
        .action = transfer->result ? PC_ACTION_FETCH : PC_ACTION_APPLY,
        .detail = writes ? transfer->op : PC_NO_OP,
    };
    name_element(&batch->order, transfer->element);
    batch->bytes = (writes ? transfer->operand_bytes : transfer->bytes) - at;
    batch->order.strips =
        describe(transfer, at, &batch->bytes, room, writes, (struct pc_strip *)batch->payload);
    batch->length = batch->order.strips * sizeof(struct pc_strip);
    if (writes) {
        int64_t bytes = transfer->op == PC_SWAP_IF_EQUAL ? 2 * batch->bytes : batch->bytes;
        pc_stream_read(transfer->operand, at, batch->payload + batch->length, bytes);
        batch->length += (size_t)bytes;
    }
}

static struct pc_run span_of(const struct pc_strip *strip)
{
    int64_t reach = (strip->count - 1) * strip->stride;
    return (struct pc_run){strip->offset + pc_min(reach, 0), pc_max(reach, -reach) + strip->length};
}

bool pc_run_is_inside(const struct pc_win *win, struct pc_run run)
{
    int64_t end;
    return run.length > 0 && !__builtin_add_overflow(run.offset, run.length, &end) &&
           (pc_win_is_dynamic(win) || (run.offset >= 0 && end <= pc_win_self(win)->size));
}

static bool strip_is_inside(const struct pc_win *win, const struct pc_strip *strip)
{
    int64_t reach, last;
    return strip->count > 0 && !__builtin_mul_overflow(strip->count - 1, strip->stride, &reach) &&
           reach > INT64_MIN + INT32_MAX && reach < INT64_MAX - INT32_MAX &&
           !__builtin_add_overflow(strip->offset, reach, &last) &&
           pc_run_is_inside(win, (struct pc_run){strip->offset, strip->length}) &&
           pc_run_is_inside(win, (struct pc_run){last, strip->length});
}

static const char *operation_flaw(struct pc_order order, int64_t bytes)
{
    bool fetches = order.action == PC_ACTION_FETCH;
    if (!order.value && !order.index)
        return order.detail == (fetches ? PC_NO_OP : PC_REPLACE) ? NULL : "an update has no type";
    const struct pc_type *element = element_of(order);
    if (!element || element->size == 0 || bytes % element->size)
        return "an accumulate is not made of whole elements of a predefined type";
    if (order.detail == PC_SWAP_IF_EQUAL)
        return fetches && bytes == element->size ? NULL : "a swap is not of one element";
    const struct pc_op *op = pc_object_find(PC_KIND_OP, order.detail);
    return op && !pc_op_check_accumulate(op, element) ? NULL
                                                      : "an operation does not suit its type";
}

const char *pc_batch_flaw(const struct pc_win *win, struct pc_order order,
                          const struct pc_strip *strips, int64_t most)
{
    int64_t bytes = 0, operand = (int64_t)order.length - (int64_t)(order.strips * sizeof *strips);
    if (operand < 0 || order.strips == 0)
        return "a window access lacks its runs";
    for (const struct pc_strip *strip = strips; strip < strips + order.strips; strip++) {
        if (!strip_is_inside(win, strip))
            return "an access is outside the window";
        if ((bytes += (int64_t)strip->length * strip->count) > most)
            return "a window access covers more than a packet holds";
    }
    int copies = order.detail == PC_NO_OP ? 0 : order.detail == PC_SWAP_IF_EQUAL ? 2 : 1;
    if (operand != copies * bytes)
        return "the data of a window access does not fit its runs";
    return operation_flaw(order, bytes);
}

bool pc_batch_is_attached(const struct pc_win *win, const struct pc_strip *strips, int count,
                          struct pc_run *stray)
{
    for (const struct pc_strip *strip = strips; strip < strips + count; strip++) {
        struct pc_run span = span_of(strip);
        if (pc_ranges_cover(&win->regions, (uintptr_t)span.offset, span.length))
            continue;
        for (int i = 0; i < strip->count; i++) {
            *stray = (struct pc_run){strip->offset + i * strip->stride, strip->length};
            if (!pc_ranges_cover(&win->regions, (uintptr_t)stray->offset, stray->length))
                return false;
        }
    }
    return true;
}

static void gather(const char *base, const struct pc_strip *strips, int count, char *packed)
{
    for (int s = 0; s < count; s++) {
        const struct pc_strip strip = strips[s];
        for (int i = 0; i < strip.count; i++, packed += strip.length)
            pc_win_copy(packed, pc_offset(base, strip.offset + i * strip.stride), strip.length);
    }
}

static void scatter(char *base, const struct pc_strip *strips, int count, const char *packed)
{
    for (int s = 0; s < count; s++) {
        const struct pc_strip strip = strips[s];
        for (int i = 0; i < strip.count; i++, packed += strip.length)
            pc_win_copy(pc_offset(base, strip.offset + i * strip.stride), packed, strip.length);
    }
}

/* The new contents, which may be made in `scratch`; or NULL if they stay as they are. */
static const char *combine(struct pc_order order, const char *operand, const char *before,
                           size_t bytes, char *scratch)
{
    if (order.detail == PC_NO_OP)
        return NULL;
    if (order.detail == PC_REPLACE)
        return operand;
    if (order.detail == PC_SWAP_IF_EQUAL)
        return memcmp(before, operand + bytes, bytes) == 0 ? operand : NULL;
    const struct pc_type *element = element_of(order);
    struct pc_operands operands = {operand, before, scratch, (int64_t)bytes / element->size};
    if (order.index)
        pc_kernel_locate(order.detail, element, true, &operands);
    else
        pc_kernel_run(order.detail, element, &operands);
    return scratch;
}

size_t pc_batch_apply(const struct pc_target *self, struct pc_order order,
                      const struct pc_strip *strips, char *before)
{
    int count = order.strips;
    unsigned guards = 0;
    size_t bytes = 0;
    for (int i = 0; i < count; i++) {
        struct pc_run span = span_of(&strips[i]);
        guards |= order.value ? pc_guards_over(span.offset, span.length) : 0;
        bytes += (size_t)strips[i].count * (size_t)strips[i].length;
    }
    static _Alignas(PC_CACHE_LINE) char scratch[PC_BATCH_MOST];
    pc_guards_take(self->control, guards);
    if (order.action == PC_ACTION_FETCH || order.detail != PC_REPLACE)
        gather(self->base, strips, count, before);
    const char *after = combine(order, (const char *)(strips + count), before, bytes, scratch);
    if (after)
        scatter(self->base, strips, count, after);
    pc_guards_drop(self->control, guards);
    return bytes;
}
