/* How a rank comes to say what it waits for. None of this runs until a thread goes to sleep, or
 * the launcher asks.
 */
#pragma once

#include "base/lane.h"
#include "job/statement.h"
#include "message/progress.h"
#include "object/object.h"

/* A thread in the wait loop. */
struct pc_waiter {
    struct pc_list node; /* among the sleepers */
    uint32_t armed;      /* the value that it sleeps on */
    struct pc_user_call call;
    const struct pc_awaited *awaited; /* NULL for a wait that is not for particular messages */
};

/* Sleeps until the bell rings, with the lane unlocked. After a while without that, if only another
 * rank could end the sleep, makes a statement and marks the seat as stuck. A process that has no
 * launcher to notice this reports the deadlock and ends. */
void pc_sleep(struct pc_waiter *waiter, uint32_t armed);

/* Unless NULL, fills in the remarks of each statement, for a later folder. */
PC_GLOBAL void (*pc_add_remarks)(struct pc_statement *statement);

/* The name that the user gave it, or else its kind and handle. */
void pc_state_name(char name[PC_STATED_NAME], const struct pc_entity *entity);

/* Makes the statement that the launcher has asked for. */
PC_COLD void pc_testify_on_request(struct pc_waiter *waiter);
