/* An allgather among the members of a group, which needs no communicator.
 *
 * Its packets use no context of any communicator. They carry a key instead: the whole tag, a
 * fingerprint of the group's members, and the parent communicator if there is one. Meetings with
 * different keys may run at once, in different threads; those with one key follow one another.
 */
#pragma once

#include "context/comm.h"

struct pc_meeting {
    struct pc_group *group; /* this process is a member */
    struct pc_comm *parent; /* includes the group; may be NULL */
    const void *tag;
    size_t tag_length; /* at most PC_MAX_STRINGTAG_LEN */
};

/* After pc_messages_start, and before any packet is read. Safe to call again. */
void pc_meetings_start(void);

/* Returns every member's `each` bytes, in rank order. Release them with free. */
void *pc_meet(const struct pc_meeting *meeting, const void *mine, size_t each);
