/* external32. The layout packs a batch of the native stream, and the signature converts it. */
#include "type/external.h"

#include "base/error.h"
#include "type/real.h"
#include "type/signature.h"

_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "numbers are reversed below");

int pc_external_sizer(void *unused, struct pc_type *element, int64_t *size)
{
    (void)unused;
    *size = element->external_size;
    return 0;
}

static uint64_t load(const char *from, int64_t width)
{
    uint64_t bits = 0;
    memcpy(&bits, from, width);
    return bits;
}

PC_INLINE void store_reversed(char *to, uint64_t bits, int64_t width)
{
    bits = __builtin_bswap64(bits) >> (64 - 8 * width);
    memcpy(to, &bits, width);
}

static void reverse_16(char *to, const void *from)
{
    store_reversed(to, load((const char *)from + 8, 8), 8);
    store_reversed(to + 8, load(from, 8), 8);
}

PC_INLINE void reverse_each(char *to, const char *from, int64_t bytes, int64_t width)
{
    for (int64_t at = 0; at < bytes; at += width)
        store_reversed(to + at, load(from + at, width), width);
}

static void reverse(char *to, const char *from, const struct pc_type *element, int64_t count)
{
    int64_t bytes = count * element->size;
    int64_t width = element->class == PC_CLASS_COMPLEX ? element->size / 2 : element->size;
    if (width == 1)
        memcpy(to, from, bytes);
    else if (width == 2)
        reverse_each(to, from, bytes, 2);
    else if (width == 4)
        reverse_each(to, from, bytes, 4);
    else if (width == 8)
        reverse_each(to, from, bytes, 8);
    else
        for (int64_t at = 0; at < bytes; at += 16)
            reverse_16(to + at, from + at);
}

/* A long, an unsigned long or a wchar_t, from its external bits. */
static uint64_t widen(const struct pc_type *element, uint64_t bits)
{
    if (element->scalar == PC_I64)
        return (uint64_t)(int64_t)(int32_t)bits;
    return element->scalar == PC_U64 ? (uint32_t)bits : (uint16_t)bits;
}

static int export_narrowed(char *to, const char *from, const struct pc_type *element, int64_t count)
{
    for (int64_t i = 0; i < count; i++) {
        uint64_t bits = load(from + i * element->size, element->size);
        if (widen(element, bits) != bits)
            return pc_fail(PC_ERR_CONVERSION,
                           "a value of %s is 0x%llx, and external32 has only %d bytes for it.",
                           pc_type_label(element), (unsigned long long)bits,
                           (int)element->external_size);
        store_reversed(to + i * element->external_size, bits, element->external_size);
    }
    return 0;
}

static void import_narrowed(char *to, const char *from, const struct pc_type *element,
                            int64_t count)
{
    int64_t width = element->external_size;
    for (int64_t i = 0; i < count; i++) {
        uint64_t reversed = __builtin_bswap64(load(from + i * width, width));
        uint64_t bits = widen(element, reversed >> (64 - 8 * width));
        memcpy(to + i * element->size, &bits, element->size);
    }
}

static void export_long_reals(char *to, const char *from, int64_t bytes)
{
    for (int64_t at = 0; at < bytes; at += 16) {
        long double value;
        memcpy(&value, from + at, sizeof value);
        pc_quad quad = value;
        reverse_16(to + at, &quad);
    }
}

static void import_long_reals(char *to, const char *from, int64_t bytes)
{
    enum { USED = LDBL_MANT_DIG == 64 ? 10 : 16 };
    for (int64_t at = 0; at < bytes; at += 16) {
        pc_quad quad;
        reverse_16((char *)&quad, from + at);
        long double value = (long double)quad;
        memcpy(memset(to + at, 0, 16), &value, USED);
    }
}

/* In external32 anything but 0 is true, and in memory only 1 is safe. */
static void import_logicals(char *to, const char *from, int64_t width, int64_t count)
{
    memset(to, 0, count * width);
    for (int64_t at = 0; at < count * width; at++)
        if (from[at])
            to[at - at % width] = 1;
}

enum { BATCH_BYTES = 4096 };

/* `native` holds the stream from `offset`: `used` bytes of it are converted, of `filled`. */
struct converter {
    const struct pc_data *data;
    char *external;
    int64_t offset, end, used, filled;
    char native[BATCH_BYTES];
};

static void begin(struct converter *converter, const struct pc_data *data, int64_t first,
                  int64_t count, const void *external)
{
    converter->data = data;
    converter->external = (char *)external;
    converter->offset = pc_type_bytes_in(data->type, first);
    converter->end = pc_type_bytes_in(data->type, first + count);
    converter->used = converter->filled = 0;
}

static void refill(struct converter *converter)
{
    converter->offset += converter->used;
    converter->used = 0;
    converter->filled = pc_min(BATCH_BYTES, converter->end - converter->offset);
    pc_data_pack(converter->data, converter->offset, converter->native, converter->filled);
}

static int export(void *context, struct pc_type *element, int64_t count)
{
    struct converter *converter = context;
    int error = 0;
    for (int64_t part; count > 0 && !error; count -= part) {
        if (converter->filled - converter->used < element->size)
            refill(converter);
        part = pc_min(count, (converter->filled - converter->used) / element->size);
        const char *from = converter->native + converter->used;
        if (element->external_size < element->size)
            error = export_narrowed(converter->external, from, element, part);
        else if (element->scalar == PC_LONG_REAL)
            export_long_reals(converter->external, from, part * element->size);
        else
            reverse(converter->external, from, element, part);
        converter->used += part * element->size;
        converter->external += part * element->external_size;
    }
    return error;
}

int pc_external_pack(const struct pc_data *data, int64_t first, int64_t count, void *external)
{
    struct converter converter;
    begin(&converter, data, first, count, external);
    return pc_type_walk_elements(data->type, first, count, export, &converter);
}

static void flush(struct converter *converter)
{
    pc_data_unpack(converter->data, converter->offset, converter->native, converter->used);
    converter->offset += converter->used;
    converter->used = 0;
}

static int import(void *context, struct pc_type *element, int64_t count)
{
    struct converter *converter = context;
    for (int64_t part; count > 0; count -= part) {
        if (BATCH_BYTES - converter->used < element->size)
            flush(converter);
        part = pc_min(count, (BATCH_BYTES - converter->used) / element->size);
        char *to = converter->native + converter->used;
        if (element->external_size < element->size)
            import_narrowed(to, converter->external, element, part);
        else if (element->scalar == PC_LONG_REAL)
            import_long_reals(to, converter->external, part * element->size);
        else if (element->class == PC_CLASS_LOGICAL)
            import_logicals(to, converter->external, element->size, part);
        else
            reverse(to, converter->external, element, part);
        converter->used += part * element->size;
        converter->external += part * element->external_size;
    }
    return 0;
}

void pc_external_unpack(const struct pc_data *data, int64_t first, int64_t count,
                        const void *external)
{
    struct converter converter;
    begin(&converter, data, first, count, external);
    pc_type_walk_elements(data->type, first, count, import, &converter);
    flush(&converter);
}
