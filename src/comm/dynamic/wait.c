#include "comm/dynamic/wait.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/lane.h"
#include "base/thread.h"
#include "message/progress.h"

#include <limits.h>
#include <unistd.h>

static int milliseconds_until(int64_t deadline)
{
    return (int)pc_min(pc_max(deadline - pc_nanoseconds(), 0) / 1000000 + 1, INT_MAX);
}

static void *look_out(void *argument)
{
    struct pc_lookout *lookout = argument;
    while (poll(&lookout->watched, 1, milliseconds_until(lookout->deadline)) <= 0 &&
           pc_nanoseconds() < lookout->deadline)
        continue;
    atomic_store(&lookout->done, true);
    pc_bell_ring(pc_lane.bell);
    pc_outside_work_end();
    return NULL;
}

static bool is_done(void *argument)
{
    return atomic_load(&((struct pc_lookout *)argument)->done);
}

bool pc_lookout_start(struct pc_lookout *lookout, int fd, short events, int64_t deadline)
{
    *lookout = (struct pc_lookout){.watched = {.fd = fd, .events = events}, .deadline = deadline};
    pc_outside_work_begin();
    if (pc_thread_start(&lookout->thread, look_out, lookout))
        return true;
    pc_outside_work_end();
    return false;
}

void pc_lookout_finish(struct pc_lookout *lookout)
{
    pc_thread_join(lookout->thread);
}

bool pc_wait_for_descriptor(int fd, short events, int64_t deadline)
{
    struct pc_lookout lookout;
    if (poll(&(struct pollfd){.fd = fd, .events = events}, 1, 0) > 0)
        return true;
    if (!pc_lookout_start(&lookout, fd, events, deadline))
        return false;
    pc_wait_until(is_done, &lookout);
    pc_lookout_finish(&lookout);
    return lookout.watched.revents || pc_fail(false, "the timeout has passed.");
}

bool pc_wait_for_note(int link, struct pc_note *note, int64_t deadline)
{
    note->file_count = 0;
    return pc_wait_for_descriptor(link, POLLIN, deadline) && pc_link_receive(link, note) &&
           (note->verb != PC_VERB_REFUSED || pc_fail(false, "%s", note->text));
}

bool pc_wait_for_answer(uint64_t key, struct pc_note *note)
{
    int link = pc_link_connect(key, 0);
    bool sent = link >= 0 && pc_link_send(link, note);
    pc_note_close_files(note);
    bool answered = sent && pc_wait_for_note(link, note, PC_NO_DEADLINE);
    if (link >= 0)
        close(link);
    return answered;
}
