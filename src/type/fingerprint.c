#include "type/fingerprint.h"

#include "type/shape.h"

static const uint64_t prime = (UINT64_C(1) << 61) - 1, radix = 0x0b7e151628aed2a7;
static const struct pc_fingerprint nothing = {.power = 1};

static uint64_t multiply_add(uint64_t a, uint64_t b, uint64_t c)
{
    pc_wide exact = (pc_wide)a * b + c;
    uint64_t folded = ((uint64_t)exact & prime) + (uint64_t)(exact >> 61);
    return folded >= prime ? folded - prime : folded;
}

static struct pc_fingerprint join(struct pc_fingerprint first, struct pc_fingerprint second)
{
    return (struct pc_fingerprint){multiply_add(first.hash, second.power, second.hash),
                                   multiply_add(first.power, second.power, 0),
                                   first.has_packed || second.has_packed,
                                   first.has_bytes || second.has_bytes};
}

struct pc_fingerprint pc_fingerprint_repeat(struct pc_fingerprint part, int64_t count)
{
    struct pc_fingerprint whole = nothing;
    for (; count > 0; count /= 2, part = join(part, part))
        if (count % 2)
            whole = join(whole, part);
    return whole;
}

struct pc_fingerprint pc_unit_fingerprint(const struct pc_type *type)
{
    struct pc_signature *signature = type->unit->signature;
    uint32_t handle = type->unit->entity.object.handle;
    if (!signature)
        return (struct pc_fingerprint){handle, radix, handle == PC_PACKED, handle == PC_BYTE};
    if (!signature->fingerprint.power) {
        struct pc_fingerprint whole = nothing;
        for (const struct pc_member *each = signature->members;
             each < signature->members + signature->count; each++)
            whole =
                join(whole, pc_fingerprint_repeat(pc_unit_fingerprint(each->unit), each->count));
        signature->fingerprint = whole;
    }
    return signature->fingerprint;
}

struct pc_fingerprint pc_stream_fingerprint(const struct pc_type *type, int64_t bytes)
{
    const struct pc_type *unit = type->unit;
    if (!unit)
        return nothing;
    struct pc_fingerprint whole = pc_unit_fingerprint(unit);
    struct pc_fingerprint stream = pc_fingerprint_repeat(whole, bytes / unit->size);
    bytes %= unit->size;
    if (bytes && !unit->signature)
        return join(stream, (struct pc_fingerprint){.power = radix});
    for (int64_t i = 0; bytes > 0; i++) {
        const struct pc_member *member = &unit->signature->members[i];
        int64_t part = pc_min(bytes, member->count * member->unit->size);
        stream = join(stream, pc_stream_fingerprint(member->unit, part));
        bytes -= part;
    }
    return stream;
}
