#include "runtime/fortran.h"

#include "base/error.h"

#include <string.h>

enum { WIDEST_LOGICAL = 16 };

static struct pc_info *compiler;

/* By size. Falsehood is always zero, so zeros here mean that it is not set. */
static char truths[WIDEST_LOGICAL + 1][WIDEST_LOGICAL];

static int check_sizes(const struct pc_info *info)
{
    static const struct {
        char key[28], size[2];
    } fixed[] = {{"mpi_logical_size", "4"},
                 {"mpi_integer_size", "4"},
                 {"mpi_real_size", "4"},
                 {"mpi_double_precision_size", "8"}};
    for (size_t i = 0; i < PC_COUNT_OF(fixed); i++) {
        const char *size = pc_info_lookup(info, fixed[i].key);
        if (size && strcmp(size, fixed[i].size) != 0)
            return pc_fail(PC_ERR_ABI, "%s is \"%.64s\", and this library supports only %s.",
                           fixed[i].key, size, fixed[i].size);
    }
    return 0;
}

int pc_abi_set_fortran_info(const struct pc_info *info)
{
    pc_anytime_lock();
    int error = compiler ? pc_fail(PC_ERR_ABI, "it has been called before.") : check_sizes(info);
    if (!error)
        compiler = pc_info_copy(info);
    pc_anytime_unlock();
    return error;
}

int pc_abi_get_fortran_info(struct pc_info **info)
{
    pc_anytime_lock();
    *info = compiler ? pc_info_copy(compiler) : NULL;
    pc_anytime_unlock();
    return 0;
}

static int check_logical_size(int size)
{
    if (size > 0 && size <= WIDEST_LOGICAL && !(size & (size - 1)))
        return 0;
    return pc_fail(PC_ERR_ARG, "logical_size is %d, and must be 1, 2, 4, 8 or 16.", size);
}

static bool is_zero(const void *bytes, int size)
{
    static const char zeros[WIDEST_LOGICAL];
    return memcmp(bytes, zeros, (size_t)size) == 0;
}

int pc_abi_set_fortran_booleans(int size, const void *truth, const void *falsehood)
{
    int error = check_logical_size(size);
    if (error)
        return error;
    if (is_zero(truth, size) || !is_zero(falsehood, size))
        return pc_fail(PC_ERR_ABI, "logical_false must be zero, and logical_true must not.");
    pc_anytime_lock();
    bool first = is_zero(truths[size], size);
    if (first)
        memcpy(truths[size], truth, (size_t)size);
    pc_anytime_unlock();
    return first ? 0 : pc_fail(PC_ERR_ABI, "logical_size is %d, which has been set before.", size);
}

int pc_abi_get_fortran_booleans(int size, void *truth, void *falsehood, bool *is_set)
{
    int error = check_logical_size(size);
    if (error)
        return error;
    pc_anytime_lock();
    *is_set = !is_zero(truths[size], size);
    if (*is_set) {
        memcpy(truth, truths[size], (size_t)size);
        memset(falsehood, 0, (size_t)size);
    }
    pc_anytime_unlock();
    return 0;
}
