#include "type/signature.h"

#include "base/memory.h"

static int64_t measure(const struct pc_type *type, enum pc_measure by)
{
    return by == PC_IN_BYTES ? type->size : type->elements;
}

struct pc_signature *pc_signature_new(int64_t most)
{
    return pc_alloc(sizeof(struct pc_signature) + (size_t)most * sizeof(struct pc_member));
}

void pc_signature_add(struct pc_signature *signature, const struct pc_type *type, int64_t count)
{
    if (count == 0 || type->size == 0)
        return;
    struct pc_member member = {.unit = type->unit, .count = type->size / type->unit->size * count};
    if (signature->count > 0) {
        struct pc_member *last = &signature->members[signature->count - 1];
        if (last->unit == member.unit) {
            last->count += member.count;
            return;
        }
        for (enum pc_measure by = 0; by < PC_MEASURES; by++)
            member.before[by] = last->before[by] + last->count * measure(last->unit, by);
    }
    signature->members[signature->count++] = member;
}

static const struct pc_member *member_at(const struct pc_signature *signature, enum pc_measure by,
                                         int64_t amount)
{
    const struct pc_member *members = signature->members;
    return &members[pc_last_at_most(&members->before[by], sizeof *members, signature->count,
                                    amount)];
}

/* Measures in the other way the whole elements within the first `amount` of a stream of this type.
 * Gives -1 if that overflows. `exact`, unless NULL, gets whether the amount ends with an element.
 */
static int64_t convert(const struct pc_type *type, int64_t amount, enum pc_measure from,
                       enum pc_measure to, bool *exact)
{
    int64_t result = 0;
    for (const struct pc_type *unit = type->unit; unit && amount > 0;) {
        int64_t each = measure(unit, from), whole;
        if (__builtin_mul_overflow(amount / each, measure(unit, to), &whole) ||
            __builtin_add_overflow(result, whole, &result))
            return -1;
        amount %= each;
        if (!unit->signature)
            break;
        const struct pc_member *member = member_at(unit->signature, from, amount);
        if (__builtin_add_overflow(result, member->before[to], &result))
            return -1;
        amount -= member->before[from];
        unit = member->unit;
    }
    if (exact)
        *exact = amount == 0;
    return result;
}

int64_t pc_type_elements_in(const struct pc_type *type, int64_t bytes)
{
    bool exact = false;
    int64_t elements = convert(type, bytes, PC_IN_BYTES, PC_IN_ELEMENTS, &exact);
    return exact ? elements : -1;
}

int64_t pc_type_bytes_in(const struct pc_type *type, int64_t elements)
{
    return convert(type, elements, PC_IN_ELEMENTS, PC_IN_BYTES, NULL);
}

int pc_type_walk_elements(const struct pc_type *type, int64_t first, int64_t count,
                          pc_element_visitor *visit, void *context)
{
    struct pc_type *unit = type->unit;
    if (!unit || count <= 0)
        return 0;
    const struct pc_signature *signature = unit->signature;
    if (!signature)
        return visit(context, unit, count);
    first %= unit->elements;
    const struct pc_member *member = member_at(signature, PC_IN_ELEMENTS, first);
    for (first -= member->before[PC_IN_ELEMENTS]; count > 0; first = 0) {
        int64_t part = pc_min(count, member->count * member->unit->elements - first);
        int result = pc_type_walk_elements(member->unit, first, part, visit, context);
        if (result)
            return result;
        count -= part;
        if (++member == signature->members + signature->count)
            member = signature->members;
    }
    return 0;
}
