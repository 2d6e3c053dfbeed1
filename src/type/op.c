#include "type/op.h"

#include "base/error.h"
#include "base/memory.h"
#include "type/kernel.h"

enum {
    ORDERED = 1 << PC_CLASS_INTEGER | 1 << PC_CLASS_REAL,
    NUMBERS = ORDERED | 1 << PC_CLASS_COMPLEX,
    TRUTHS = 1 << PC_CLASS_INTEGER | 1 << PC_CLASS_LOGICAL,
    BITS = 1 << PC_CLASS_INTEGER | 1 << PC_CLASS_BYTE,
    PAIRS = 1 << PC_CLASS_PAIR,
    ONE_SIDED = 0,
};

static const struct rule {
    uint8_t handle, classes;
    char name[12];
} rules[] = {
    {PC_SUM, NUMBERS, "MPI_SUM"},
    {PC_PROD, NUMBERS, "MPI_PROD"},
    {PC_MIN, ORDERED, "MPI_MIN"},
    {PC_MAX, ORDERED, "MPI_MAX"},
    {PC_LAND, TRUTHS, "MPI_LAND"},
    {PC_LOR, TRUTHS, "MPI_LOR"},
    {PC_LXOR, TRUTHS, "MPI_LXOR"},
    {PC_BAND, BITS, "MPI_BAND"},
    {PC_BOR, BITS, "MPI_BOR"},
    {PC_BXOR, BITS, "MPI_BXOR"},
    {PC_MINLOC, PAIRS, "MPI_MINLOC"},
    {PC_MAXLOC, PAIRS, "MPI_MAXLOC"},
    {PC_REPLACE, ONE_SIDED, "MPI_REPLACE"},
    {PC_NO_OP, ONE_SIDED, "MPI_NO_OP"},
};

static struct pc_op predefined[PC_COUNT_OF(rules)];

void pc_ops_start(void)
{
    for (size_t i = 0; i < PC_COUNT_OF(rules); i++) {
        predefined[i].object = (struct pc_object)PC_PREDEFINED_OBJECT(PC_KIND_OP, rules[i].handle);
        predefined[i].commutes = rules[i].classes != ONE_SIDED;
        pc_object_predefine(&predefined[i].object);
    }
}

static const struct rule *rule_of(const struct pc_op *op)
{
    return &rules[op - predefined];
}

const char *pc_op_label(const struct pc_op *op)
{
    return op->function ? "a user's operation" : rule_of(op)->name;
}

int pc_op_check(const struct pc_op *op, const struct pc_type *type)
{
    if (op->function)
        return 0;
    const struct rule *rule = rule_of(op);
    const struct pc_type *basic = pc_type_basic(type);
    if (pc_likely(basic && rule->classes & 1 << basic->class))
        return 0;
    if (rule->classes == ONE_SIDED)
        return pc_fail(PC_ERR_OP, "op is %s, which only one-sided calls take.", rule->name);
    if (basic)
        return pc_fail(PC_ERR_OP, "op is %s, which is not defined for %s.", rule->name,
                       pc_type_label(basic));
    if (type->size == 0)
        return 0;
    return pc_fail(PC_ERR_OP,
                   "op is %s, and the datatype has several kinds of element. Make an operation "
                   "for it with MPI_Op_create.",
                   rule->name);
}

int pc_op_check_accumulate(const struct pc_op *op, const struct pc_type *type)
{
    if (op->function)
        return pc_fail(PC_ERR_OP, "op is a user's operation, and must be a predefined one.");
    if (type->size > 0 && !pc_type_basic(type))
        return pc_fail(PC_ERR_TYPE, "the datatype has several kinds of element, and must be "
                                    "made of one predefined type.");
    /* Other MPIs take bytes as unsigned chars here, and programs rely on that. */
    bool of_bytes = type->size > 0 && pc_type_basic(type)->class == PC_CLASS_BYTE;
    if (of_bytes && rule_of(op)->classes & 1 << PC_CLASS_INTEGER)
        return 0;
    return rule_of(op)->classes == ONE_SIDED ? 0 : pc_op_check(op, type);
}

static void apply_packed(const struct pc_op *op, const struct pc_type *basic,
                         const struct pc_operands *operands)
{
    if (basic->class == PC_CLASS_PAIR)
        pc_kernel_locate(op->object.handle, basic, true, operands);
    else
        pc_kernel_run(op->object.handle, basic, operands);
}

enum { BATCH_BYTES = 4096 };

/* Data with gaps is packed a batch at a time, so that the kernels have whole vectors to work on. */
static PC_NOINLINE void apply_spread(const struct pc_op *op, const void *left, const void *right,
                                     const struct pc_data *out)
{
    char lefts[BATCH_BYTES], rights[BATCH_BYTES];
    const struct pc_type *basic = pc_type_basic(out->type);
    int64_t total = pc_data_size(out), batch = BATCH_BYTES / basic->size * basic->size;
    for (int64_t done = 0; done < total; done += batch) {
        int64_t bytes = pc_min(batch, total - done);
        pc_data_pack(&(struct pc_data){(void *)left, out->count, out->type}, done, lefts, bytes);
        pc_data_pack(&(struct pc_data){(void *)right, out->count, out->type}, done, rights, bytes);
        apply_packed(op, basic, &(struct pc_operands){lefts, rights, rights, bytes / basic->size});
        pc_data_unpack(out, done, rights, bytes);
    }
}

static void apply_predefined(const struct pc_op *op, const void *left, const void *right,
                             const struct pc_data *out)
{
    const struct pc_type *type = out->type, *basic = type->unit;
    struct pc_operands operands = {left, right, out->base, out->count};
    if (type == basic && basic->class == PC_CLASS_PAIR) {
        pc_kernel_locate(op->object.handle, basic, false, &operands);
    } else if (type == basic) {
        pc_kernel_run(op->object.handle, basic, &operands);
    } else if (pc_data_is_run(out)) {
        operands =
            (struct pc_operands){pc_offset(left, type->true_lb), pc_offset(right, type->true_lb),
                                 pc_data_start(out), pc_data_size(out) / basic->size};
        apply_packed(op, basic, &operands);
    } else {
        apply_spread(op, left, right, out);
    }
}

void pc_op_apply(struct pc_op *op, const void *left, const void *right, void *out, int64_t count,
                 struct pc_type *type)
{
    const struct pc_data result = {out, count, type};
    int64_t bytes = pc_data_size(&result);
    if (bytes == 0)
        return;
    if (pc_likely(!op->function && rule_of(op)->classes != ONE_SIDED)) {
        apply_predefined(op, left, right, &result);
        return;
    }
    const void *kept = op->object.handle == PC_REPLACE ? left : right;
    pc_data_copy(&result, &(struct pc_data){(void *)kept, count, type}, bytes);
    if (op->function) {
        pc_hold(op);
        op->function(op->closure.context, left, out, count, type);
        pc_release(op);
    }
}

static PC_NOINLINE void accumulate_spread(const struct pc_op *op, const void *packed,
                                          const struct pc_data *target, int64_t offset,
                                          int64_t total)
{
    char values[BATCH_BYTES];
    const struct pc_type *basic = pc_type_basic(target->type);
    int64_t batch = BATCH_BYTES / basic->size * basic->size;
    for (int64_t done = 0; done < total; done += batch) {
        int64_t bytes = pc_min(batch, total - done);
        pc_data_pack(target, offset + done, values, bytes);
        struct pc_operands operands = {pc_offset(packed, done), values, values,
                                       bytes / basic->size};
        apply_packed(op, basic, &operands);
        pc_data_unpack(target, offset + done, values, bytes);
    }
}

void pc_op_accumulate(const struct pc_op *op, const void *packed, const struct pc_data *target,
                      int64_t offset, int64_t bytes)
{
    if (bytes == 0 || op->object.handle == PC_NO_OP)
        return;
    if (op->object.handle == PC_REPLACE) {
        pc_data_unpack(target, offset, packed, bytes);
    } else if (pc_data_is_run(target)) {
        const struct pc_type *basic = pc_type_basic(target->type);
        void *values = pc_offset(pc_data_start(target), offset);
        apply_packed(op, basic, &(struct pc_operands){packed, values, values, bytes / basic->size});
    } else {
        accumulate_spread(op, packed, target, offset, bytes);
    }
}

static void destroy(struct pc_object *object)
{
    struct pc_op *op = PC_CONTAINER(object, struct pc_op, object);
    pc_closure_drop(&op->closure);
    free(op);
}

int pc_op_create(const struct pc_op_callback *callback, bool commutes, struct pc_op **op)
{
    *op = pc_alloc(sizeof **op);
    pc_object_init(&(*op)->object, PC_KIND_OP, destroy);
    (*op)->commutes = commutes;
    (*op)->function = callback->function;
    (*op)->closure = callback->closure;
    return 0;
}

int pc_op_free(const struct pc_op *op)
{
    if (op->function)
        return 0;
    return pc_fail(PC_ERR_OP, "op is %s, which is predefined and cannot be freed.",
                   pc_op_label(op));
}

int pc_op_commutative(const struct pc_op *op, bool *commutes)
{
    *commutes = op->commutes;
    return 0;
}

int pc_reduce_local(const struct pc_data *in, const struct pc_data *inout, struct pc_op *op)
{
    int error = pc_op_check(op, inout->type);
    if (error)
        return error;
    if (in->base == inout->base && pc_data_size(in) > 0)
        return pc_fail(PC_ERR_BUFFER, "inbuf and inoutbuf are both %p, and must not overlap.",
                       in->base);
    pc_op_apply(op, in->base, inout->base, inout->base, inout->count, inout->type);
    return 0;
}
