/* What the runtime and the freeing of communicators need from this folder. */
#pragma once

#include "context/comm.h"

/* After pc_job_join. Safe to call again. Returns false with pc_failure() set. */
bool pc_messages_start(void);

/* After pc_messages_settle. Waits until this process may exit. */
void pc_messages_stop(void);

/* Waits for the messages in a communicator's or a session's buffer, if any, and detaches it. */
void pc_buffer_drop(struct pc_attachment **slot);

/* The same for the process's own buffer. */
void pc_process_buffer_drop(void);

/* Handles every packet that has reached this process. One poll may leave some of the network's. */
void pc_messages_catch_up(void);

/* Waits until nothing that was posted or matched depends on this process any more. That includes
 * sends whose requests the user has freed. */
void pc_messages_settle(void);

/* Waits until all that this process sent on a communicator is in its receivers' hands or rings. */
void pc_comm_settle(struct pc_comm *comm);

/* Frees what is kept for a process that has exited, and that no communicator here contains. */
void pc_messages_forget(int process);

/* Running totals and levels, for the tools interface. */
struct pc_message_counters {
    unsigned long long posted_receives, unexpected_messages, backlog_entries;        /* levels */
    unsigned long long buffered_bytes;                                               /* a level */
    unsigned long long short_bytes, eager_bytes, pipelined_bytes, single_copy_bytes; /* received */
    unsigned long long network_packets, network_bytes;                               /* sent */
};

PC_GLOBAL struct pc_message_counters pc_message_counters;
