/* The user's sends, in standard and synchronous mode. buffer.h has the buffered ones. */
#pragma once

#include "message/route.h"

int pc_send(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);
int pc_ssend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm);

int pc_isend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
             struct pc_request **request);
int pc_issend(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
              struct pc_request **request);

/* The checker alone tells a ready send from a standard one. */
#define pc_rsend pc_send
#define pc_irsend pc_isend
#define pc_rsend_init pc_send_init

int pc_send_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                 struct pc_request **request);
int pc_ssend_init(const struct pc_data *data, int dest, int tag, struct pc_comm *comm,
                  struct pc_request **request);
