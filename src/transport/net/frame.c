#include "transport/net/frame.h"

#include "job/directory.h"
#include "job/job.h"
#include "job/spread.h"

uint64_t pc_frame_key(void)
{
    return pc_job_secret() + PC_FRAME_VERSION;
}

bool pc_frame_is_ours(const struct pc_frame *frame, size_t bytes)
{
    return bytes >= sizeof *frame && frame->key == pc_frame_key() && frame->source >= 0 &&
           frame->source < pc_self.size && frame->source != pc_self.rank;
}

const char *pc_frame_fault(const struct pc_frame *frame, size_t bytes)
{
    bool has_ticket = frame->type == PC_FRAME_WITHDRAW || frame->type == PC_FRAME_WITHDRAWN;
    bool has_payload = frame->type == PC_FRAME_PACKET || frame->type == PC_FRAME_ASIDE;
    if (frame->type >= PC_FRAME_TYPES)
        return "its frame is of no known type";
    if (bytes - sizeof *frame > (has_payload ? PC_FRAME_PAYLOAD_MOST : 0))
        return "its frame is too long";
    if ((has_ticket || has_payload) && !pc_process_is_remote(frame->source))
        return "that rank should use shared memory";
    if (has_ticket && !frame->ticket)
        return "it withdraws no offer";
    if (frame->type == PC_FRAME_PACKET &&
        (frame->kind >= PC_PACKET_KINDS || frame->kind == PC_PACKET_WITHDRAWN))
        return "it is of no known kind";
    return NULL;
}
