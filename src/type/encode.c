/* The form is 64-bit words: a header, then each list after those that it uses, then the item.
 *
 *   list:   count, 1 for runs or 0 for pieces, and the entries
 *   run:    offset, length
 *   piece:  offset, count, stride, size, and the number of its list, from 1, or 0
 */
#include "type/encode.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "type/construct.h"
#include "type/pair.h"
#include "type/shape.h"

#include <string.h>

struct header {
    int64_t lb, extent, last, lists;
    uint16_t element, index; /* named types; `index` is 0 unless the data is pairs */
    uint8_t ascending, disjoint, resized, alignment;
};

struct writer {
    char *bytes;
    int64_t used, room;
    struct pc_map numbers; /* of the lists written so far, by address */
};

static void put(struct writer *writer, const void *from, int64_t bytes)
{
    if (writer->used + bytes > writer->room) {
        writer->room = 2 * (writer->used + bytes) + 64;
        writer->bytes = pc_resize(writer->bytes, 1, writer->room);
    }
    memcpy(writer->bytes + writer->used, from, bytes);
    writer->used += bytes;
}

static PC_NOINLINE void put_piece(struct writer *writer, const struct pc_piece *piece)
{
    intptr_t list = (intptr_t)pc_map_get(&writer->numbers, (uintptr_t)piece->inner);
    int64_t words[] = {piece->offset, piece->count, piece->stride, piece->size, list};
    put(writer, words, sizeof words);
}

static void put_list(struct writer *writer, const struct pc_layout *list)
{
    if (!list || pc_map_get(&writer->numbers, (uintptr_t)list))
        return;
    for (int64_t i = 0; list->pieces && i < list->count; i++)
        put_list(writer, list->pieces[i].inner);
    int64_t words[] = {list->count, list->runs != NULL};
    put(writer, words, sizeof words);
    if (list->runs)
        put(writer, list->runs, list->count * (int64_t)sizeof *list->runs);
    for (int64_t i = 0; list->pieces && i < list->count; i++)
        put_piece(writer, &list->pieces[i]);
    pc_map_put(&writer->numbers, (uintptr_t)list, (void *)(writer->numbers.count + 1));
}

void *pc_type_encode(const struct pc_type *type, int64_t *bytes)
{
    struct header header = {
        type->lb,       type->extent,  type->last,     0, PC_PACKED, 0, type->ascending,
        type->disjoint, type->resized, type->alignment};
    const struct pc_type *basic = pc_type_basic(type);
    if (basic && basic->class == PC_CLASS_PAIR) {
        header.element = (uint16_t)pc_pair_value(basic)->entity.object.handle;
        header.index = (uint16_t)pc_pair_index(basic)->entity.object.handle;
    } else if (basic) {
        header.element = (uint16_t)basic->entity.object.handle;
    }
    struct writer writer = {0};
    put(&writer, &header, sizeof header);
    put_list(&writer, type->item.inner);
    put_piece(&writer, &type->item);
    header.lists = (int64_t)writer.numbers.count;
    pc_map_clear(&writer.numbers);
    *bytes = writer.used;
    return memcpy(writer.bytes, &header, sizeof header);
}

/* What a part covers. The true bounds are worked out again, so they never disagree with it. */
struct reach {
    pc_wide low, high, size;
    int depth;
};

struct decoded_list {
    struct pc_layout *list;
    struct reach reach;
};

struct reader {
    const char *next;
    int64_t left, list_count;
    struct decoded_list *lists;
};

static bool take(struct reader *reader, void *to, int64_t bytes)
{
    if (bytes > reader->left)
        return false;
    memcpy(to, reader->next, bytes);
    reader->next += bytes;
    reader->left -= bytes;
    return true;
}

static bool extend(struct reach *all, struct reach part)
{
    all->low = all->size && all->low < part.low ? all->low : part.low;
    all->high = all->size && all->high > part.high ? all->high : part.high;
    all->size += part.size;
    all->depth = all->depth > part.depth ? all->depth : part.depth;
    return pc_fits(all->low) && pc_fits(all->high) && pc_fits(all->high - all->low) &&
           pc_fits(all->size) && all->depth <= 2 * PC_MAX_NESTING;
}

static bool take_run(struct reader *reader, struct pc_run *run, struct reach *all)
{
    return take(reader, run, sizeof *run) && run->length > 0 &&
           extend(all,
                  (struct reach){run->offset, (pc_wide)run->offset + run->length, run->length, 0});
}

static bool take_piece(struct reader *reader, struct pc_piece *piece, struct reach *all)
{
    int64_t words[5];
    if (!take(reader, words, sizeof words) || words[1] < 1 || words[3] < 0 || words[4] < 0 ||
        words[4] > reader->list_count)
        return false;
    struct decoded_list round = {NULL, {0, words[3], words[3], 0}};
    if (words[4])
        round = reader->lists[words[4] - 1];
    *piece = pc_piece_hold((struct pc_piece){words[0], words[1], words[2], words[3], round.list});
    pc_wide span = (pc_wide)(piece->count - 1) * piece->stride;
    return round.reach.size == piece->size &&
           extend(all, (struct reach){piece->offset + round.reach.low + (span < 0 ? span : 0),
                                      piece->offset + round.reach.high + (span > 0 ? span : 0),
                                      (pc_wide)piece->count * piece->size, round.reach.depth + 1});
}

static bool take_list(struct reader *reader)
{
    int64_t words[2];
    if (!take(reader, words, sizeof words) || words[0] < 1 || words[0] > reader->left / 16)
        return false;
    struct pc_layout *list = pc_layout_new(words[0], words[1]);
    struct reach reach = {0};
    bool sound = true;
    for (int64_t i = 0; sound && i < list->count; i++)
        sound = list->runs ? take_run(reader, &list->runs[i], &reach)
                           : take_piece(reader, &list->pieces[i], &reach) && list->pieces[i].size;
    reader->lists[reader->list_count++] = (struct decoded_list){list, reach};
    if (!sound || (list->runs ? list->runs[0].offset : list->pieces[0].offset) != 0)
        return false;
    pc_layout_index(list);
    return true;
}

static bool take_layout(struct reader *reader, int64_t lists, struct pc_type *type)
{
    if (lists < 0 || lists > reader->left / 16)
        return false;
    reader->lists = lists ? pc_alloc_array(lists, sizeof *reader->lists) : NULL;
    struct reach reach = {0};
    bool sound = true;
    while (sound && reader->list_count < lists)
        sound = take_list(reader);
    sound = sound && take_piece(reader, &type->item, &reach) && reader->left == 0 &&
            (reach.size > 0 || pc_piece_is_run(&type->item));
    for (int64_t i = 0; i < reader->list_count; i++)
        pc_piece_release((struct pc_piece){.inner = reader->lists[i].list});
    free(reader->lists);
    type->size = (int64_t)reach.size;
    type->true_lb = (int64_t)reach.low;
    type->true_extent = (int64_t)(reach.high - reach.low);
    return sound;
}

static struct pc_type *named_type(uint32_t handle)
{
    return handle < PC_PREDEFINED_HANDLES ? pc_object_find(PC_KIND_TYPE, handle) : NULL;
}

static bool set_signature(struct pc_type *type, const struct header *header)
{
    struct pc_type *unit = named_type(header->element), *index = named_type(header->index);
    if (unit && index) {
        pc_type_get_value_index(unit, index, &unit);
        pc_release(unit); /* it is predefined */
    }
    if (!unit || type->size % unit->size != 0)
        return false;
    type->unit = type->size ? unit : NULL;
    type->elements = type->size / unit->size * unit->elements;
    type->external_size = type->size / unit->size * unit->external_size;
    return true;
}

int pc_type_decode(const void *encoded, int64_t bytes, struct pc_type **decoded)
{
    struct reader reader = {.next = encoded, .left = bytes};
    struct header header;
    struct pc_type *type = pc_type_new();
    if (!take(&reader, &header, sizeof header) || !take_layout(&reader, header.lists, type) ||
        !set_signature(type, &header) || !pc_fits((pc_wide)header.lb + header.extent)) {
        pc_release(type);
        return pc_fail(PC_ERR_INTERN, "a datatype from another process is malformed.");
    }
    type->lb = header.lb;
    type->extent = header.extent;
    type->last = header.last;
    type->ascending = header.ascending;
    type->disjoint = header.disjoint;
    type->resized = header.resized;
    type->alignment = header.alignment;
    type->committed = true;
    pc_type_complete(type);
    *decoded = type;
    return 0;
}
