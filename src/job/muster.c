#include "job/muster.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "job/adoption.h"
#include "job/link.h"
#include "job/order.h"
#include "job/roster.h"

#include <errno.h>
#include <poll.h>
#include <string.h>
#include <unistd.h>

static bool await(int descriptor, int64_t deadline)
{
    struct pollfd ready = {.fd = descriptor, .events = POLLIN};
    for (int64_t left; (left = deadline - pc_nanoseconds()) > 0;)
        if (poll(&ready, 1, (int)(left / 1000000) + 1) > 0)
            return true;
    return pc_fail(false, "they have not all come in %d s.", PC_MANAGER_SECONDS);
}

static bool serve(const struct pc_muster *muster, int link, int64_t deadline)
{
    struct pc_note request, answer = {.verb = PC_VERB_DONE, .key = muster->launch};
    answer.files[answer.file_count++] = muster->segment.fd;
    if (!await(link, deadline) || !pc_link_receive(link, &request))
        return false;
    pc_note_close_files(&request);
    return pc_link_send(link, &answer);
}

static bool hand_out(const struct pc_muster *muster, int listener)
{
    int64_t deadline = pc_nanoseconds() + PC_MANAGER_SECONDS * 1000000000LL;
    for (int left = muster->segment.header->local_size - 1; left;) {
        if (!await(listener, deadline))
            return false;
        int link = pc_link_accept(listener, NULL);
        if (link < 0 && errno != EAGAIN && errno != EACCES && errno != ECONNABORTED)
            return false;
        if (link < 0)
            continue;
        left -= serve(muster, link, deadline);
        close(link);
    }
    return true;
}

static bool lead(struct pc_muster *muster, const struct pc_roster *roster, int listener)
{
    int host = muster->hosts[muster->facts.rank];
    if (!pc_segment_create(&muster->segment, muster->facts.size, roster->hosts[host].cores))
        return false;
    struct pc_segment_header *header = muster->segment.header;
    header->job_id = roster->head.job_id;
    header->secret = roster->head.secret;
    header->local_size = 0;
    for (int rank = 0; rank < header->size; rank++)
        if (muster->hosts[rank] == host) {
            header->seats[rank].is_local = true;
            header->local_size++;
        }
    muster->launch = pc_adopt_host(&muster->segment, &muster->facts);
    return hand_out(muster, listener) ||
           pc_fail(false, "cannot give shared memory to this host's other ranks: %s", pc_failure());
}

static bool follow(struct pc_muster *muster, uint64_t key)
{
    struct pc_note note = {.verb = PC_VERB_FETCH};
    if (!pc_link_ask(key, &note) || !pc_segment_open(&muster->segment, note.files[0]))
        return pc_fail(false, "cannot get shared memory from this host's lowest rank: %s",
                       pc_failure());
    muster->launch = pc_adopt_follow(note.key, &muster->facts);
    return true;
}

static void copy_names(struct pc_muster *muster, const struct pc_roster *roster)
{
    muster->names = pc_alloc_array((size_t)roster->head.hosts, sizeof *muster->names);
    for (int host = 0; host < roster->head.hosts; host++)
        memcpy(&muster->names[host], &roster->hosts[host].name, sizeof *muster->names - 1);
}

static bool gather(struct pc_muster *muster, struct pc_roster *roster, uint64_t key, int listener)
{
    int rank = muster->facts.rank, size = muster->facts.size;
    if (!pc_roster_agree(roster, rank, size, key) ||
        !(muster->hosts = pc_roster_hosts_of_ranks(roster, size)))
        return false;
    const struct pc_roster_host *host = &roster->hosts[muster->hosts[rank]];
    muster->crowded = host->crowded;
    if (!(host->key == key ? lead(muster, roster, listener) : follow(muster, host->key))) {
        free(muster->hosts);
        return false;
    }
    copy_names(muster, roster);
    return true;
}

bool pc_muster(struct pc_muster *muster)
{
    const struct pc_manager_facts *facts = &muster->facts;
    if (facts->rank < 0 || facts->rank >= facts->size || facts->size > PC_MOST_RANKS)
        return pc_fail(false, "the launcher calls this rank %d of %d, and a job has 1 to %d.",
                       facts->rank, facts->size, PC_MOST_RANKS);
    uint64_t key = pc_link_new_key();
    int listener = pc_link_listen(key);
    if (listener < 0)
        return false;
    struct pc_roster roster;
    bool good = gather(muster, &roster, key, listener);
    pc_roster_free(&roster);
    close(listener);
    return good;
}
