#include "file/party.h"

#include "base/lane.h"
#include "file/file.h"
#include "message/progress.h"

#include <stdio.h>
#include <string.h>

/* The door holds the number of meetings that are over, above the count of arrivals at the next. */
#define ONE_MEETING ((uint64_t)1 << 24)

static uint64_t arrivals(uint64_t door, uint64_t meeting)
{
    return door - (meeting - 1) * ONE_MEETING;
}

static uint64_t expected(const struct pc_crew *crew)
{
    return (uint64_t)crew->neighbor_count + (pc_crew_is_central(crew) ? crew->sites - 1 : 0);
}

/* Leaves out a description that is not in use: it is most of the cache lines. */
static void copy_standing(struct pc_standing *to, const struct pc_standing *from)
{
    memcpy(to, from, from->error ? sizeof *from : offsetof(struct pc_standing, failure));
}

static void add_standing(struct pc_standing *sum, const struct pc_standing *more)
{
    sum->stake.start = pc_min(sum->stake.start, more->stake.start);
    sum->stake.end = pc_max(sum->stake.end, more->stake.end);
    sum->stake.bytes += more->stake.bytes;
    sum->stake.spans += more->stake.spans;
    sum->stake.ranks += more->stake.ranks;
    if (more->error && !sum->error) {
        sum->error = more->error;
        memcpy(sum->failure, more->failure, sizeof sum->failure);
    }
}

/* At site 0, another site's sum lies at the desk of its leader. */
static void add_up(const struct pc_file *file, struct pc_standing *sum)
{
    const struct pc_crew *crew = &file->crew;
    copy_standing(sum, &(struct pc_standing){.stake = PC_NO_STAKE});
    for (int i = 0; i < crew->neighbor_count; i++)
        add_standing(sum, &pc_commons_desk(&file->commons, crew->neighbors[i])->standing);
    for (int site = 1; pc_crew_is_central(crew) && site < crew->sites; site++)
        add_standing(sum, &pc_commons_desk(&file->commons, crew->leaders[site])->standing);
}

static void wake_neighbors(const struct pc_file *file)
{
    for (int i = 0; i < file->crew.neighbor_count; i++) {
        pc_bell_ring(file->commons.seat_bells[i]);
        pc_bell_ring(&pc_commons_desk(&file->commons, file->crew.neighbors[i])->bell);
    }
}

/* At site 0, once its door is past the meeting. No later one can be held before this returns: the
 * caller is a rank, or receives the memos. */
static void announce(const struct pc_file *file, uint64_t meeting)
{
    const struct pc_commons_header *header = file->commons.header;
    wake_neighbors(file);
    for (int site = 1; site < file->crew.sites; site++) {
        struct pc_party_memo verdict = {
            .memo = {.kind = PC_MEMO_VERDICT, .value = (int64_t)meeting},
            .held = atomic_load(&header->held)};
        copy_standing(&verdict.standing, &header->sum);
        pc_memo_send(&file->crew, file->crew.leaders[site], &verdict.memo, sizeof verdict);
    }
}

/* Moves the door past a meeting, unless that is over or has had so many arrivals. */
static bool shut(const struct pc_file *file, uint64_t meeting, uint64_t too_many)
{
    _Atomic uint64_t *door = &file->commons.header->door;
    for (uint64_t seen = atomic_load(door); seen < (meeting - 1) * ONE_MEETING + too_many;)
        if (atomic_compare_exchange_weak(door, &seen, meeting * ONE_MEETING))
            return true;
    return false;
}

/* Too late once all have arrived. Only site 0 can tell, unless a rank of this site is missing. */
static void call_off(const struct pc_file *file, uint64_t meeting)
{
    bool is_off = shut(file, meeting, expected(&file->crew));
    if (!pc_crew_is_central(&file->crew)) {
        struct pc_party_memo memo = {.memo = {.kind = PC_MEMO_CALL_OFF, .value = (int64_t)meeting}};
        pc_memo_send(&file->crew, 0, &memo.memo, sizeof memo);
        wake_neighbors(file);
    } else if (is_off) {
        announce(file, meeting);
    }
}

static void close_site(const struct pc_file *file, uint64_t meeting)
{
    struct pc_commons_header *header = file->commons.header;
    if (pc_crew_is_central(&file->crew)) {
        add_up(file, &header->sum);
        atomic_store(&header->held, meeting);
        atomic_store(&header->door, meeting * ONE_MEETING);
        announce(file, meeting);
    } else {
        struct pc_party_memo memo = {.memo = {.kind = PC_MEMO_ARRIVAL, .value = (int64_t)meeting}};
        add_up(file, &memo.standing);
        pc_memo_send(&file->crew, 0, &memo.memo, sizeof memo);
    }
}

/* Does nothing if the meeting is over. */
static void arrive(const struct pc_file *file, uint64_t meeting, int rank,
                   const struct pc_standing *standing)
{
    _Atomic uint64_t *door = &file->commons.header->door;
    uint64_t all = expected(&file->crew), seen = atomic_load(door);
    if (arrivals(seen, meeting) < all)
        copy_standing(&pc_commons_desk(&file->commons, rank)->standing, standing);
    while (arrivals(seen, meeting) < all && !atomic_compare_exchange_weak(door, &seen, seen + 1))
        continue;
    if (arrivals(seen, meeting) == all - 1)
        close_site(file, meeting);
}

/* The caller's thread keeps messages moving: another rank may need that in order to arrive. */
static void wait_until(struct pc_access *access, bool (*holds)(void *file))
{
    struct pc_file *file = access->file;
    if (access->in_background) {
        pc_commons_wait(&file->commons, holds, file);
    } else if (!holds(file)) {
        pc_lock_after_callback(access->call);
        pc_wait_until(holds, file);
        pc_unlock();
    }
}

static bool is_over(void *argument)
{
    const struct pc_file *file = argument;
    return atomic_load(&file->commons.header->door) >= file->meetings * ONE_MEETING;
}

static bool need_not_wait(void *argument)
{
    const struct pc_file *file = argument;
    return is_over(argument) || atomic_load(&file->queue.independents) > 0;
}

bool pc_party_meet(struct pc_party *party, struct pc_stake *stake)
{
    struct pc_file *file = party->access->file;
    arrive(file, ++file->meetings, file->crew.rank, &(struct pc_standing){.stake = *stake});
    wait_until(party->access, need_not_wait);
    if (!is_over(file))
        call_off(file, file->meetings);
    wait_until(party->access, is_over);

    /* No later meeting can be held without this rank. */
    if (atomic_load(&file->commons.header->held) != file->meetings)
        return false;
    *stake = file->commons.header->sum.stake;
    return true;
}

int pc_party_stay_away(struct pc_access *access)
{
    call_off(access->file, ++access->file->meetings);
    return 0;
}

int64_t pc_party_step(struct pc_party *party, int64_t next, int error)
{
    struct pc_file *file = party->access->file;
    const struct pc_standing *sum = &file->commons.header->sum;
    struct pc_standing own = {.stake = {.start = next}, .error = party->error ? 0 : error};
    if (own.error)
        snprintf(own.failure, sizeof own.failure, "%s", pc_failure());
    arrive(file, ++file->meetings, file->crew.rank, &own);
    wait_until(party->access, is_over);
    if (sum->error && !party->error) {
        party->error = sum->error;
        memcpy(party->failure, sum->failure, sizeof party->failure);
    }
    return sum->stake.start;
}

static bool is_sound(const struct pc_party_memo *memo)
{
    const struct pc_standing *standing = &memo->standing;
    const struct pc_stake *stake = &standing->stake;
    uint64_t meeting = (uint64_t)memo->memo.value;
    return meeting > 0 && meeting < UINT64_MAX / ONE_MEETING && memo->held <= meeting &&
           (stake->start == INT64_MAX ||
            (stake->start >= 0 && stake->start <= PC_LARGEST_OFFSET)) &&
           stake->end >= 0 && standing->error >= 0 && standing->error <= PC_ERR_LASTCODE &&
           memchr(standing->failure, 0, sizeof standing->failure);
}

static void accept_verdict(const struct pc_file *file, const struct pc_party_memo *verdict)
{
    struct pc_commons_header *header = file->commons.header;
    if (verdict->held > atomic_load(&header->held)) {
        copy_standing(&header->sum, &verdict->standing);
        atomic_store(&header->held, verdict->held);
    }
    if (shut(file, (uint64_t)verdict->memo.value, ONE_MEETING))
        wake_neighbors(file);
}

const char *pc_party_receive(struct pc_file *file, const struct pc_memo *memo, size_t length)
{
    const struct pc_party_memo *party_memo = (const void *)memo;
    const struct pc_crew *crew = &file->crew;
    int site = crew->members[memo->sender].site;
    uint64_t meeting = (uint64_t)memo->value;
    if (length != sizeof *party_memo || !is_sound(party_memo))
        return "a memo on a collective file access has a bad number, range or error";
    if (memo->kind == PC_MEMO_VERDICT && (site != 0 || crew->place != 0))
        return "a verdict on a collective file access is between the wrong ranks";
    if (memo->kind == PC_MEMO_VERDICT) {
        accept_verdict(file, party_memo);
    } else if (memo->kind == PC_MEMO_CALL_OFF) {
        call_off(file, meeting);
    } else {
        /* That site may have called off the one before, in a memo that is still on its way. */
        if (meeting > 1)
            call_off(file, meeting - 1);
        arrive(file, meeting, crew->leaders[site], &party_memo->standing);
    }
    return NULL;
}
