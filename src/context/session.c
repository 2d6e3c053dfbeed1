#include "context/session.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/job.h"
#include "object/entity.h"
#include "object/info.h"

#include <strings.h>

enum { WORLD, SELF, PSETS };

static const char *const pset_names[PSETS] = {[WORLD] = "mpi://WORLD", [SELF] = "mpi://SELF"};

static void destroy(struct pc_object *object)
{
    struct pc_session *session = (struct pc_session *)object;
    if (session->buffer)
        session->buffer->destroy(session->buffer);
    pc_entity_clear(&session->entity);
    free(session);
}

struct pc_session *pc_session_new(void)
{
    struct pc_session *session = pc_alloc(sizeof *session);
    pc_object_init(&session->entity.object, PC_KIND_SESSION, destroy);
    session->entity.hints = pc_info_new();
    return session;
}

int pc_group_from_session_pset(struct pc_session *session, const char *name,
                               struct pc_group **group)
{
    if (strcasecmp(name, pset_names[WORLD]) == 0)
        *group = pc_group_of_range(0, 1, pc_self.size, session);
    else if (strcasecmp(name, pset_names[SELF]) == 0)
        *group = pc_group_of_range(pc_self.rank, 1, 1, session);
    else
        return pc_fail(PC_ERR_ARG, "pset_name is \"%.200s\", and the process sets are %s and %s.",
                       name, pset_names[WORLD], pset_names[SELF]);
    return 0;
}

int pc_session_get_info(const struct pc_session *session, struct pc_info **info)
{
    *info = pc_info_copy(session->entity.hints);
    return 0;
}

int pc_session_get_num_psets(const struct pc_session *session, int *count)
{
    (void)session;
    *count = PSETS;
    return 0;
}

int pc_session_get_nth_pset(const struct pc_session *session, int index, int *length, char *name)
{
    (void)session;
    if (index < 0 || index >= PSETS)
        return pc_fail(PC_ERR_ARG, "n is %d, and there are %d process sets.", index, PSETS);
    pc_give_string(pset_names[index], name, length);
    return 0;
}

int pc_session_get_pset_info(struct pc_session *session, const char *name, struct pc_info **info)
{
    struct pc_group *group;
    int error = pc_group_from_session_pset(session, name, &group);
    if (error)
        return error;
    *info = pc_info_new();
    pc_info_print(*info, "mpi_size", "%d", group->size);
    pc_release(group);
    return 0;
}
