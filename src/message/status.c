#include "message/status.h"

#include "base/error.h"
#include "type/type.h"

const struct pc_status pc_status_of_nothing = {
    .source = PC_ANY_SOURCE, .tag = PC_ANY_TAG, .filled = true};

int pc_get_count(const struct pc_status *status, const struct pc_type *type, int64_t *count)
{
    if (type->size == 0)
        *count = status->bytes ? PC_UNDEFINED : 0;
    else
        *count = status->bytes % type->size ? PC_UNDEFINED : status->bytes / type->size;
    return 0;
}

int pc_get_elements(const struct pc_status *status, const struct pc_type *type, int64_t *count)
{
    int64_t elements = status->bytes < 0 ? -1 : pc_type_elements_in(type, status->bytes);
    *count = elements < 0 ? PC_UNDEFINED : elements;
    return 0;
}

int pc_test_cancelled(const struct pc_status *status, bool *flag)
{
    *flag = status->cancelled;
    return 0;
}

int pc_status_set_elements(struct pc_status *status, const struct pc_type *type, int64_t count)
{
    int64_t bytes = pc_type_bytes_in(type, count);
    if (bytes < 0)
        return pc_fail(PC_ERR_COUNT, "count is %lld, and so many elements overflow a 64-bit size.",
                       (long long)count);
    status->bytes = bytes;
    return 0;
}

int pc_status_set_cancelled(struct pc_status *status, bool flag)
{
    status->cancelled = flag;
    return 0;
}
