#include "comm/hints.h"

#include "context/session.h"

#include <string.h>

#define ASSERTED_KINDS "mpi_assert_memory_alloc_kinds"

/* All are false until set. */
static const char *const assertions[] = {
    "mpi_assert_no_any_tag",
    "mpi_assert_no_any_source",
    "mpi_assert_exact_length",
    "mpi_assert_allow_overtaking",
    "mpi_assert_strict_persistent_collective_ordering",
};

const char *pc_comm_memory_kinds(const struct pc_comm *comm)
{
    const struct pc_entity *origin =
        comm->session ? &comm->session->entity : (struct pc_entity *)pc_builtin_comm(PC_COMM_WORLD);
    const char *kinds = origin ? pc_info_lookup(origin->hints, PC_MEMORY_KINDS_KEY) : NULL;
    return kinds ? kinds : PC_DEFAULT_MEMORY_KINDS;
}

static const char *next_item(const char *list)
{
    const char *comma = strchr(list, ',');
    return comma ? comma + 1 : NULL;
}

/* A listed kind covers its restricted forms: "mpi" covers "mpi:alloc_mem". */
static bool covers(const char *list, const char *kind)
{
    for (; list; list = next_item(list)) {
        size_t length = strcspn(list, ",");
        if (strncmp(list, kind, length) == 0 && strchr(":,", kind[length]))
            return true;
    }
    return false;
}

bool pc_comm_has_memory_kinds(const struct pc_comm *comm, const char *kinds)
{
    for (; kinds; kinds = next_item(kinds))
        if (!covers(pc_comm_memory_kinds(comm), kinds))
            return false;
    return true;
}

static void keep(struct pc_comm *comm, const char *key, const char *value)
{
    if (!comm->entity.hints)
        comm->entity.hints = pc_info_new();
    pc_info_put(comm->entity.hints, key, value);
}

int pc_comm_set_info(struct pc_comm *comm, const struct pc_info *info)
{
    if (!info)
        return 0;
    for (size_t i = 0; i < PC_COUNT_OF(assertions); i++) {
        const char *value = pc_info_lookup(info, assertions[i]);
        if (value && (strcmp(value, "true") == 0 || strcmp(value, "false") == 0))
            keep(comm, assertions[i], value);
    }
    const char *kinds = pc_info_lookup(info, ASSERTED_KINDS);
    if (kinds && pc_comm_has_memory_kinds(comm, kinds))
        keep(comm, ASSERTED_KINDS, kinds);
    return 0;
}

int pc_comm_get_info(const struct pc_comm *comm, struct pc_info **info)
{
    *info = pc_info_copy(comm->entity.hints);
    for (size_t i = 0; i < PC_COUNT_OF(assertions); i++)
        if (!pc_info_lookup(*info, assertions[i]))
            pc_info_put(*info, assertions[i], "false");
    pc_info_put(*info, PC_MEMORY_KINDS_KEY, pc_comm_memory_kinds(comm));
    return 0;
}
