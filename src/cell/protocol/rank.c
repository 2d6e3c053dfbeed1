/* The start and the end of a rank. */
#include "cell/protocol/message.h"

enum { ANNEX_ALIGNMENT = 128 };

/* Where the parts of an annex begin. The scratch is first. */
struct annex_plan {
    int64_t requests, peers, held, arrivals, end;
};

static struct annex_plan plan_annex(const struct pc_moc_world *world)
{
    int64_t credit = (int64_t)world->credit * world->size;
    int64_t arrivals = credit / PC_MOC_PACKET_COST + pc_moc_offers_most(world);
    struct annex_plan plan;
    plan.requests = (int64_t)2 * PC_MOC_SCRATCH;
    plan.peers = plan.requests + PC_MOC_ALL_REQUESTS * (int64_t)sizeof(struct pc_moc_request);
    plan.held = plan.peers + world->size * (int64_t)sizeof(struct pc_moc_peer);
    plan.arrivals = pc_round_up(plan.held + credit, ANNEX_ALIGNMENT);
    plan.end = plan.arrivals + arrivals * (int64_t)sizeof(struct pc_moc_arrival);
    return plan;
}

size_t pc_moc_annex_size(const struct pc_moc_world *world)
{
    return (size_t)pc_round_up(plan_annex(world).end, ANNEX_ALIGNMENT);
}

static void move_in(struct pc_moc_rank *me, char *annex)
{
    struct annex_plan plan = plan_annex(&me->world);
    me->scratch = annex;
    me->more_requests = (struct pc_moc_request *)pc_offset(annex, plan.requests);
    me->peers = me->world.size <= PC_MOC_NEAR_PEERS
                    ? me->near_peers
                    : (struct pc_moc_peer *)pc_offset(annex, plan.peers);
    pc_arena_init(&me->held, annex + plan.held, plan.arrivals - plan.held);
    me->fresh_arrivals = (struct pc_moc_arrival *)pc_offset(annex, plan.arrivals);
}

void pc_moc_rank_start(struct pc_moc_rank *me, const struct pc_moc_world *world, int place,
                       char *annex)
{
    me->world = *world;
    me->place = place;
    me->rank = place ? world->first_cell + place - 1 : world->host;
    me->near.inbox = place ? &world->between[place - 1] : world->down;
    me->far.inbox = place ? &world->down[place] : world->up;
    for (int i = 0; i < PC_MOC_LINKS; i++)
        me->links[i].place = -1;
    for (int i = 0; i < PC_MOC_BINS; i++)
        pc_list_init(&me->bins[i]);
    pc_list_init(&me->posted);
    pc_list_init(&me->outgoing);
    pc_list_init(&me->free_requests);
    pc_list_init(&me->arrivals);
    pc_list_init(&me->free_arrivals);
    move_in(me, annex);
    me->cell.argument = world->argument;
    me->cell.store_size = world->store_size;
    me->cell.hosts = world->hosts;
    me->cell.host = world->host;
    me->cell.index = place - 1;
    me->cell.cells = world->cells;
    me->running = true;
}

int pc_moc_rank_finish(struct pc_moc_rank *me)
{
    int pending = me->requests_taken - me->buffered_sends;
    if (pending)
        return pc_moc_fail(me, MOC_ERR_REQUEST,
                           "the rank still has requests (%). Complete each with MOC_Wait or "
                           "MOC_Test first.",
                           pending, 0, 0);
    me->awaited_peer = MOC_PROC_NULL;
    while (me->buffered_sends)
        pc_moc_await(me);
    me->finished = true;
    return MOC_SUCCESS;
}

/* Credit and messages that nobody takes may still come, and the census must see them arrive. */
void pc_moc_linger(struct pc_moc_rank *me)
{
    me->call = "the end of its program";
    /* The attached buffer may have been on the program's stack, which is gone. */
    if (me->buffered_sends && pc_moc_is_on_stack(me->attached_space))
        pc_moc_die(me, pc_moc_fail(me, MOC_ERR_BUFFER,
                                   "a buffer on the stack still holds messages (%). Call "
                                   "MOC_Buffer_detach before returning.",
                                   me->buffered_sends, 0, 0));
    int error = pc_moc_rank_finish(me);
    if (error)
        pc_moc_die(me, error);
    for (;;)
        pc_moc_await(me);
}

uint64_t pc_moc_tally(const struct pc_moc_rank *me)
{
    if (!pc_list_is_empty(&me->outgoing) || me->in_debt)
        return 0;
    return PC_MOC_RESTING | (me->finished ? PC_MOC_FINISHED : 0) |
           (uint64_t)(me->sent & PC_MOC_COUNT_MASK) << PC_MOC_COUNT_BITS |
           (me->received & PC_MOC_COUNT_MASK);
}

PC_NOINLINE void pc_moc_rest(struct pc_moc_rank *me)
{
    struct pc_moc_post *post = &me->world.posts[me->place - 1];
    uint64_t tally = pc_moc_tally(me);
    if (me->resting || !tally)
        return;
    size_t length = 0;
    for (; me->call[length] && length < sizeof post->call - 1; length++)
        post->call[length] = me->call[length];
    post->call[length] = 0;
    post->peer = me->awaited_peer;
    post->tag = me->awaited_tag;
    me->resting = true;
    pc_moc_release(&post->tally, tally, true);
    if (me->finished)
        pc_moc_wake(0);
}

/* It comes before anything that the packet makes this cell send, so a census that counts such a
 * packet as received does not take this cell for resting. */
PC_NOINLINE void pc_moc_rouse(struct pc_moc_rank *me)
{
    me->resting = false;
    pc_moc_release(&me->world.posts[me->place - 1].tally, 0, true);
}

PC_NOINLINE int pc_moc_fail(struct pc_moc_rank *me, int error, const char *text, int64_t a,
                            int64_t b, int64_t c)
{
    me->failure = text;
    me->failure_values[0] = a;
    me->failure_values[1] = b;
    me->failure_values[2] = c;
    return error;
}

PC_NOINLINE void pc_moc_refuse(struct pc_moc_rank *me, const struct pc_moc_packet *packet)
{
    pc_moc_die(me, pc_moc_fail(me, MOC_ERR_OTHER,
                               "rank % sent a malformed packet, of kind %: it fits no request, or "
                               "goes beyond its credit.",
                               packet->source, packet->kind, 0));
}

static char *put_number(char *to, int64_t value)
{
    uint64_t size = value < 0 ? 0 - (uint64_t)value : (uint64_t)value, unit = 1;
    if (value < 0)
        *to++ = '-';
    while (size / unit >= 10)
        unit *= 10;
    for (; unit; unit /= 10)
        *to++ = (char)('0' + size / unit % 10);
    return to;
}

/* Returns the end of the text. */
PC_NOINLINE static char *put_text(char *to, const char *end, const char *text,
                                  const int64_t *values)
{
    enum { LONGEST_NUMBER = 21 };
    for (; *text && end - to > LONGEST_NUMBER; text++)
        if (*text == '%')
            to = put_number(to, *values++);
        else
            *to++ = *text;
    *to = 0;
    return to;
}

static void describe(const struct pc_moc_rank *me, char *text)
{
    const char *end = text + PC_MOC_TEXT;
    int64_t names[2] = {me->place - 1, me->rank};
    *text = 0;
    if (me->place)
        text = put_text(text, end, "cell % (MOC rank %): ", names);
    text = put_text(text, end, me->call, names);
    text = put_text(text, end, ": ", names);
    put_text(text, end, me->failure, me->failure_values);
}

PC_NOINLINE void pc_moc_die(struct pc_moc_rank *me, int status)
{
    if (!me->place) {
        char text[PC_MOC_TEXT];
        describe(me, text);
        pc_moc_host_die(status, text);
    }
    struct pc_moc_draft draft;
    while (!pc_moc_draft(me, PC_MOC_ABORT, me->world.host, status, PC_MOC_TEXT, &draft))
        if (pc_moc_acquire(me->world.stop, true))
            pc_moc_halt();
    describe(me, draft.payload);
    pc_moc_commit(me, &draft);
    pc_moc_halt();
}
