#include "file/requester.h"

static struct pc_desk *desk_of(const struct pc_requester *requester)
{
    return pc_commons_desk(requester->own->commons, requester->own->commons->rank);
}

static struct pc_transfer *record(const struct pc_requester *requester, int64_t number)
{
    return &desk_of(requester)->transfers[number % PC_DESK_TRANSFERS];
}

static bool is_set(void *flag)
{
    return atomic_load((atomic_bool *)flag);
}

void pc_requester_await_buffers(struct pc_requester *requester, int64_t ticket)
{
    for (int64_t number = requester->retired; number < ticket; number++)
        pc_sleep_until(&desk_of(requester)->bell, is_set,
                       &record(requester, number)->buffer_is_free);
}

bool pc_requester_await(struct pc_requester *requester, int64_t ticket)
{
    for (; requester->retired < ticket; requester->retired++) {
        struct pc_transfer *transfer = record(requester, requester->retired);
        pc_sleep_until(&desk_of(requester)->bell, is_set, &transfer->is_done);
        if (!requester->failure.number)
            requester->failure = transfer->result;
    }
    return !requester->failure.number;
}

int pc_requester_finish(struct pc_requester *requester, const char *verb)
{
    pc_requester_await(requester, requester->sent);
    struct pc_outcome failure = requester->failure;
    requester->failure = (struct pc_outcome){0};
    return pc_storage_error(requester->own->storage, failure, verb);
}

static int64_t send(struct pc_requester *requester, int concentrator, int operation,
                    const struct pc_window *window, int64_t from, int64_t to)
{
    const struct pc_commons *commons = requester->own->commons;
    pc_requester_await(requester, requester->sent + 1 - PC_DESK_TRANSFERS);
    struct pc_transfer *transfer = record(requester, requester->sent);
    *transfer = (struct pc_transfer){.concentrator = concentrator,
                                     .requester = commons->rank,
                                     .context = commons->offset,
                                     .operation = operation,
                                     .offset = from,
                                     .length = to - from,
                                     .base = window->base,
                                     .data = window->data,
                                     .coverage = window->coverage};
    pc_concentrator_submit(requester->own, transfer);
    return ++requester->sent;
}

int64_t pc_requester_move_own(struct pc_requester *requester, enum pc_direction direction,
                              const struct pc_window *window, int64_t from, int64_t to)
{
    return send(requester, requester->own->commons->rank, (int)direction, window, from, to);
}

/* The range's subfiles are `touched` in a row from `first`, and then round again from 0. */
static bool serves_any(const struct pc_requester *requester, int concentrator, int first,
                       int touched)
{
    int all = requester->concentrators, count = requester->own->storage->striping.count;
    int next_owned = first + (concentrator - first % all + all) % all;
    return next_owned < pc_min(first + touched, count) || concentrator < first + touched - count;
}

/* Starts after this rank, so that its own share, which it serves at once, comes last. */
static int in_turn(const struct pc_requester *requester, int index)
{
    return (requester->own->commons->rank + 1 + index) % requester->concentrators;
}

int64_t pc_requester_move(struct pc_requester *requester, enum pc_direction direction,
                          const struct pc_window *window, int64_t from, int64_t to)
{
    const struct pc_storage *storage = requester->own->storage;
    if (pc_storage_is_plain(storage))
        return pc_requester_move_own(requester, direction, window, from, to);
    int first = pc_striping_subfile(&storage->striping, from, 0);
    int touched = pc_striping_touched(&storage->striping, from, to - from);
    for (int i = 0; i < requester->concentrators; i++)
        if (serves_any(requester, in_turn(requester, i), first, touched))
            send(requester, in_turn(requester, i), (int)direction, window, from, to);
    return requester->sent;
}

void pc_requester_flush(struct pc_requester *requester)
{
    const struct pc_window none = {0};
    if (pc_storage_is_plain(requester->own->storage)) {
        send(requester, requester->own->commons->rank, PC_OPERATION_FLUSH, &none, 0, 0);
        return;
    }
    for (int i = 0; i < requester->concentrators; i++)
        send(requester, in_turn(requester, i), PC_OPERATION_FLUSH, &none, 0, 0);
}
