/* Each collective is one function for its blocking, nonblocking and persistent calls. */
#pragma once

#include "message/request.h"

struct pc_form {
    struct pc_request **request; /* where the new request goes; NULL for a blocking call */
    bool persistent;
};

#define PC_BLOCKING ((struct pc_form){0})
