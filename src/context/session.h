/* The local state of a session. */
#pragma once

#include "context/attachment.h"
#include "object/object.h"

struct pc_session {
    struct pc_entity entity;
    struct pc_attachment *buffer; /* for buffered sends, or NULL */
};
