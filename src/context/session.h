/* The local state of a session, and the process sets that it offers. */
#pragma once

#include "context/attachment.h"
#include "context/group.h"

struct pc_session {
    struct pc_entity entity;      /* its hints are the ones in effect */
    struct pc_attachment *buffer; /* for buffered sends, or NULL */
};

struct pc_session *pc_session_new(void);

/* `session` may be NULL, for the world model. Fails if no process set has that name. */
int pc_group_from_session_pset(struct pc_session *session, const char *name,
                               struct pc_group **group);

int pc_session_get_info(const struct pc_session *session, struct pc_info **info);
int pc_session_get_num_psets(const struct pc_session *session, int *count);
int pc_session_get_nth_pset(const struct pc_session *session, int index, int *length, char *name);
int pc_session_get_pset_info(struct pc_session *session, const char *name, struct pc_info **info);
