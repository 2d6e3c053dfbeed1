/* Buffered mode. A send uses its communicator's buffer, or else its session's, or the process's. */
#pragma once

#include "context/session.h"
#include "message/route.h"

/* MPI_BUFFER_AUTOMATIC: the library allocates as much as the messages need. */
#define PC_AUTOMATIC ((void *)2)

int pc_route_bsend(const struct pc_route *route, const struct pc_data *data);
int pc_bsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_ibsend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
              struct pc_request **request);
int pc_bsend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                  struct pc_request **request);

int pc_buffer_attach(void *space, int64_t size);
int pc_buffer_detach(void **space, int64_t *size);
int pc_buffer_flush(void);
int pc_buffer_iflush(struct pc_request **request);

int pc_comm_attach_buffer(struct pc_comm *comm, void *space, int64_t size);
int pc_comm_detach_buffer(struct pc_comm *comm, void **space, int64_t *size);
int pc_comm_flush_buffer(struct pc_comm *comm);
int pc_comm_iflush_buffer(struct pc_comm *comm, struct pc_request **request);

int pc_session_attach_buffer(struct pc_session *session, void *space, int64_t size);
int pc_session_detach_buffer(struct pc_session *session, void **space, int64_t *size);
int pc_session_flush_buffer(struct pc_session *session);
int pc_session_iflush_buffer(struct pc_session *session, struct pc_request **request);
