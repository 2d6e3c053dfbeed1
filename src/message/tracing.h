/* What sends, receives and waits tell the profile. Call these only while the lane is observed. */
#pragma once

#include "message/progress.h"
#include "profile/profile.h"

struct pc_send;
struct pc_receive;

/* Before any of its packets is posted. */
PC_COLD void pc_trace_send(const struct pc_send *send);

/* Just before it completes, or is cancelled. */
PC_COLD void pc_trace_send_end(const struct pc_send *send);

/* Once its status is filled in. */
PC_COLD void pc_trace_match(const struct pc_receive *receive);

/* A wait's condition, wrapped so that the wait is timed until it holds. */
struct pc_traced_wait {
    bool (*holds)(void *argument);
    void *argument;
    const struct pc_awaited *awaited;
    struct pc_timed_wait timing;
};

bool pc_traced_wait_is_over(void *traced_wait);
