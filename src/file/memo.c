#include "file/memo.h"

#include "base/map.h"
#include "file/file.h"
#include "file/party.h"
#include "file/referee.h"
#include "file/service.h"
#include "transport/net/aside.h"

/* Held while a memo is received, so that its file stays. */
static pthread_mutex_t files_lock = PTHREAD_MUTEX_INITIALIZER;
static struct pc_map files;
static _Atomic uint64_t latest_id;

static const struct kind {
    pc_memo_receiver *receive;
    size_t least;
    bool is_for_rank_0;
} kinds[PC_MEMO_KINDS] = {
    [PC_MEMO_ORDER] = {pc_service_receive, sizeof(struct pc_order_memo), false},
    [PC_MEMO_RECEIPT] = {pc_requester_receive, sizeof(struct pc_receipt_memo), false},
    [PC_MEMO_ARRIVAL] = {pc_party_receive, sizeof(struct pc_party_memo), true},
    [PC_MEMO_CALL_OFF] = {pc_party_receive, sizeof(struct pc_party_memo), true},
    [PC_MEMO_VERDICT] = {pc_party_receive, sizeof(struct pc_party_memo), false},
    [PC_MEMO_ADVANCE] = {pc_referee_receive, sizeof(struct pc_memo), true},
    [PC_MEMO_POINTER] = {pc_referee_receive, sizeof(struct pc_memo), false},
    [PC_MEMO_LOCK] = {pc_referee_receive, sizeof(struct pc_memo), true},
    [PC_MEMO_GRANT] = {pc_referee_receive, sizeof(struct pc_memo), false},
    [PC_MEMO_UNLOCK] = {pc_referee_receive, sizeof(struct pc_memo), true},
};

void pc_memo_send(const struct pc_crew *crew, int rank, struct pc_memo *memo, size_t length)
{
    memo->file_id = crew->members[rank].file_id;
    memo->sender = crew->rank;
    pc_aside_send(crew->members[rank].process, memo, length, "", 0);
}

void pc_memo_tell(const struct pc_crew *crew, int rank, enum pc_memo_kind kind, int64_t value)
{
    struct pc_memo memo = {.kind = kind, .value = value};
    pc_memo_send(crew, rank, &memo, sizeof memo);
}

uint64_t pc_memos_new_id(void)
{
    return ++latest_id;
}

void pc_memos_start(struct pc_file *file)
{
    if (file->crew.sites == 1)
        return;
    pthread_mutex_lock(&files_lock);
    pc_map_put(&files, pc_crew_self(&file->crew)->file_id, file);
    pthread_mutex_unlock(&files_lock);
    pc_aside_on(pc_memos_receive);
}

void pc_memos_stop(struct pc_file *file)
{
    if (file->crew.sites == 1)
        return;
    pthread_mutex_lock(&files_lock);
    pc_map_remove(&files, pc_crew_self(&file->crew)->file_id);
    if (files.count == 0)
        pc_map_clear(&files);
    pthread_mutex_unlock(&files_lock);
}

static const char *deliver(struct pc_file *file, int process, const struct pc_memo *memo,
                           size_t length)
{
    const struct pc_crew *crew = &file->crew;
    if (memo->sender < 0 || memo->sender >= crew->size ||
        crew->members[memo->sender].process != process || pc_crew_is_neighbor(crew, memo->sender))
        return "a file's memo names the wrong sender";
    if (kinds[memo->kind].is_for_rank_0 && crew->rank != 0)
        return "a file's memo is meant for its rank 0";
    return kinds[memo->kind].receive(file, memo, length);
}

const char *pc_memos_receive(int process, const void *bytes, size_t length)
{
    const struct pc_memo *memo = bytes;
    if (length < sizeof *memo || memo->kind < 0 || memo->kind >= PC_MEMO_KINDS ||
        length < kinds[memo->kind].least)
        return "a file's memo is too short, or of no known kind";
    if (memo->file_id == 0 || memo->file_id > latest_id)
        return "a memo names a file that was never open";
    pthread_mutex_lock(&files_lock);
    struct pc_file *file = pc_map_get(&files, memo->file_id);
    const char *fault = file ? deliver(file, process, memo, length) : NULL;
    pthread_mutex_unlock(&files_lock);
    return fault;
}
