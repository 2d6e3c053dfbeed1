/* Generalized requests: operations that the user runs, and completes. */
#pragma once

#include "message/request.h"

/* Each returns an error code, and runs with the lane unlocked. */
struct pc_grequest_callbacks {
    int (*query)(void *context, struct pc_status *status);
    int (*free)(void *context);
    int (*cancel)(void *context, bool complete);
    struct pc_closure closure;
};

int pc_grequest_start(const struct pc_grequest_callbacks *callbacks, struct pc_request **request);
int pc_grequest_complete(struct pc_request *request);

/* NULL if the request is of another kind. */
struct pc_grequest_callbacks *pc_grequest_callbacks(struct pc_request *request);
