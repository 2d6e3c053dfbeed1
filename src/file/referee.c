#include "file/referee.h"

#include "file/file.h"

static bool has_pointer(void *desk)
{
    return !atomic_load(&((struct pc_desk *)desk)->pointer_is_awaited);
}

int64_t pc_referee_advance(struct pc_file *file, int64_t etypes)
{
    struct pc_desk *desk = pc_commons_own_desk(&file->commons);
    if (pc_crew_is_central(&file->crew))
        return atomic_fetch_add(&file->commons.header->shared_pointer, etypes);
    atomic_store(&desk->pointer_is_awaited, true);
    pc_memo_tell(&file->crew, 0, PC_MEMO_ADVANCE, etypes);
    pc_commons_wait(&file->commons, has_pointer, desk);
    return desk->pointer;
}

void pc_referee_set_pointer(struct pc_file *file, int64_t etypes)
{
    atomic_store(&file->commons.header->shared_pointer, etypes);
}

static void grant(struct pc_file *file, int rank)
{
    struct pc_desk *desk = pc_commons_desk(&file->commons, rank);
    if (!pc_crew_is_neighbor(&file->crew, rank)) {
        pc_memo_tell(&file->crew, rank, PC_MEMO_GRANT, 0);
        return;
    }
    atomic_store(&desk->has_lock, true);
    pc_bell_ring(&desk->bell);
}

/* Returns false if the rank is in the line already. */
static bool join_line(struct pc_file *file, int rank)
{
    struct pc_lock_line *line = &file->commons.header->line;
    struct pc_desk *desk = pc_commons_desk(&file->commons, rank);
    pthread_mutex_lock(&line->guard);
    bool joins = !desk->is_in_line, is_first = line->length == 0;
    if (joins) {
        *(is_first ? &line->first : &pc_commons_desk(&file->commons, line->last)->next_in_line) =
            rank;
        desk->is_in_line = true;
        line->last = rank;
        line->length++;
    }
    pthread_mutex_unlock(&line->guard);
    if (is_first)
        grant(file, rank);
    return joins;
}

/* Returns false if the rank is not the first. */
static bool leave_line(struct pc_file *file, int rank)
{
    struct pc_lock_line *line = &file->commons.header->line;
    struct pc_desk *desk = pc_commons_desk(&file->commons, rank);
    pthread_mutex_lock(&line->guard);
    bool leaves = line->length > 0 && line->first == rank;
    int next = leaves && line->length > 1 ? desk->next_in_line : -1;
    if (leaves) {
        desk->is_in_line = false;
        line->first = next;
        line->length--;
    }
    pthread_mutex_unlock(&line->guard);
    if (next >= 0)
        grant(file, next);
    return leaves;
}

void pc_referee_lock(struct pc_file *file)
{
    struct pc_desk *desk = pc_commons_own_desk(&file->commons);
    if (!file->is_atomic)
        return;
    if (pc_crew_is_central(&file->crew))
        join_line(file, file->crew.rank);
    else
        pc_memo_tell(&file->crew, 0, PC_MEMO_LOCK, 0);
    pc_commons_wait_for_flag(&file->commons, &desk->has_lock);
}

void pc_referee_unlock(struct pc_file *file)
{
    if (!file->is_atomic)
        return;
    atomic_store(&pc_commons_own_desk(&file->commons)->has_lock, false);
    if (pc_crew_is_central(&file->crew))
        leave_line(file, file->crew.rank);
    else
        pc_memo_tell(&file->crew, 0, PC_MEMO_UNLOCK, 0);
}

static const char *take_pointer(struct pc_file *file, const struct pc_memo *memo)
{
    struct pc_desk *desk = pc_commons_own_desk(&file->commons);
    if (memo->sender != 0 || has_pointer(desk))
        return "a shared file pointer came unasked";
    desk->pointer = memo->value;
    atomic_store(&desk->pointer_is_awaited, false);
    pc_bell_ring(&desk->bell);
    return NULL;
}

const char *pc_referee_receive(struct pc_file *file, const struct pc_memo *memo, size_t length)
{
    (void)length;
    switch (memo->kind) {
    case PC_MEMO_ADVANCE:
        if (memo->value < 0)
            return "a shared file pointer cannot move backwards";
        pc_memo_tell(&file->crew, memo->sender, PC_MEMO_POINTER,
                     pc_referee_advance(file, memo->value));
        return NULL;
    case PC_MEMO_POINTER:
        return take_pointer(file, memo);
    case PC_MEMO_LOCK:
        return join_line(file, memo->sender) ? NULL : "a file's lock was asked for twice";
    case PC_MEMO_UNLOCK:
        return leave_line(file, memo->sender) ? NULL : "a file's lock was freed by another rank";
    default:
        if (file->crew.members[memo->sender].site != 0)
            return "a file's lock was granted by a rank that does not keep it";
        grant(file, file->crew.rank);
        return NULL;
    }
}
