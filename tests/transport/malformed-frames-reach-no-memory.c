// unit
// fuzz
/* Rank 0 of a job, whose network is the input: it plays ranks 1 and 2, well or badly. */
#include "base/lane.h"
#include "base/memory.h"
#include "base/settings.h"
#include "base/thread.h"
#include "job/peers.h"
#include "job/spread.h"
#include "message/inbox.h"
#include "message/sender.h"
#include "transport/net/wire.h"
#include "type/construct.h"

#include "random.h"
#include "unit.h"

#define pc_thread_start(thread, run, argument) ((void)(thread), (void)(run), true)
#define pc_thread_join(thread) ((void)(thread))
#include "transport/net/keeper.c" /* NOLINT(bugprone-suspicious-include): with no thread */

enum { SLOTS = 4, ROOM = 12000, MARGIN = 64, FILLER = 0x5a, LONGEST_FRAME = 5000, REMEMBERED = 4 };

static struct {
    struct pc_request *request;
    int64_t bytes;
    char memory[ROOM + MARGIN];
} slots[SLOTS];

static struct pc_list receives[2] = {PC_LIST_EMPTY(receives[0]), PC_LIST_EMPTY(receives[1])};
static struct pc_list transfers = PC_LIST_EMPTY(transfers);
static struct pc_completion completed;
static uint32_t send_ids[REMEMBERED], receive_ids[REMEMBERED]; /* that rank 0 has given away */
static const char *refusal;
static int questions; /* that rank 0 has asked */
static struct pc_comm *comm;
static struct pc_type *every_other;
static const uint8_t *input, *input_end;

void pc_packet_refuse(const struct pc_packet *packet, const char *what)
{
    (void)packet;
    refusal = what;
}

/* NOLINTBEGIN(misc-unused-parameters, readability-non-const-parameter) */
#pragma GCC diagnostic ignored "-Wunused-parameter"
struct pc_fabric_limits pc_fabric_limits = {LONGEST_FRAME, 8, UINT64_MAX, -1};

bool pc_fabric_open(struct pc_card *own)
{
    return true;
}

bool pc_fabric_add_peer(const struct pc_card *card, uint64_t *address)
{
    return true;
}

bool pc_fabric_register(struct pc_operation *operation, size_t bytes)
{
    return true;
}

void pc_fabric_deregister(struct pc_operation *operation)
{
}

void pc_fabric_close(void)
{
}

bool pc_fabric_may_wait(void)
{
    return false;
}
/* NOLINTEND(misc-unused-parameters, readability-non-const-parameter) */

static void remember(uint32_t ids[REMEMBERED], uint32_t id)
{
    memmove(ids + 1, ids, (REMEMBERED - 1) * sizeof *ids);
    ids[0] = id;
}

static bool lies_in_a_slot(const struct pc_operation *operation)
{
    for (int i = 0; i < SLOTS; i++) {
        uintptr_t start = (uintptr_t)operation->bytes - (uintptr_t)slots[i].memory;
        if (start <= ROOM && (int64_t)(start + operation->length) <= slots[i].bytes)
            return true;
    }
    return false;
}

/* An operation's own node is its caller's. */
struct posted {
    struct pc_list node;
    struct pc_operation *operation;
};

enum pc_posting pc_fabric_post(struct pc_operation *operation, uint64_t address)
{
    if (operation->kind == PC_SEND_FRAME) {
        const struct pc_frame *frame = pc_frame_of(operation);
        questions += frame->type == PC_FRAME_QUESTION;
        if (frame->kind == PC_PACKET_OFFER)
            remember(send_ids, ((const struct pc_offer *)(frame + 1))->send);
        if (frame->kind == PC_PACKET_PULL || frame->kind == PC_PACKET_FETCH)
            remember(receive_ids, frame->label.word[PC_WORD_RECEIVE]);
        return PC_POSTED_DONE;
    }
    if (operation->kind != PC_RECEIVE_FRAME && !lies_in_a_slot(operation))
        abort();
    struct posted *posted = pc_clone(&(struct posted){.operation = operation}, sizeof *posted);
    pc_list_append(operation->kind == PC_RECEIVE_FRAME ? &receives[operation->is_tagged]
                                                       : &transfers,
                   &posted->node);
    return PC_POSTED;
}

int pc_fabric_reap(struct pc_completion completions[PC_COMPLETIONS_MOST])
{
    completions[0] = completed;
    completed.operation = NULL;
    return completions[0].operation != NULL;
}

static struct pc_operation *take_posted(struct pc_list *list)
{
    struct posted *posted = (struct posted *)pc_list_pop(list);
    struct pc_operation *operation = posted ? posted->operation : NULL;
    free(posted);
    return operation;
}

static void run_until_idle(void)
{
    while (pc_advance() || completed.operation)
        continue;
}

static bool end_a_transfer(void)
{
    struct pc_operation *operation = take_posted(&transfers);
    if (operation)
        completed = (struct pc_completion){operation, operation->length, NULL};
    run_until_idle();
    return operation;
}

static void arrive(const void *bytes, size_t length)
{
    run_until_idle();
    bool is_long = length > sizeof(struct pc_frame) + PC_SHORT_PAYLOAD;
    completed = (struct pc_completion){take_posted(&receives[is_long]), length, NULL};
    if (!completed.operation)
        abort();
    memcpy(completed.operation->bytes, bytes, length);
    run_until_idle();
}

static unsigned draw(void)
{
    return input < input_end ? *input++ : 0;
}

static int64_t draw_size(void)
{
    static const int64_t common[] = {0, 8, 256, 2000, 4000, 9000, ROOM};
    unsigned which = draw() % 8;
    return which < PC_COUNT_OF(common) ? common[which] : (int64_t)draw() * (ROOM / 256);
}

static void start_request(unsigned verb)
{
    int index = (int)draw() % SLOTS;
    if (slots[index].request && !pc_request_is_complete(slots[index].request))
        return;
    pc_release(slots[index].request);
    slots[index].bytes = draw_size();
    memset(slots[index].memory, FILLER, sizeof slots[index].memory);
    struct pc_data data = pc_bytes(slots[index].memory, slots[index].bytes);
    if (draw() % 4 == 0)
        data = (struct pc_data){slots[index].memory, slots[index].bytes / 12, every_other};
    struct pc_route route = pc_user_route(comm, 1 + (int)draw() % 2, 0);
    slots[index].request =
        verb == 0 ? pc_route_receive(&route, &data)
                  : &pc_send_start(&route, &data, (enum pc_send_mode)(verb - 1))->request;
}

/* Returns the length of the payload. It is what an honest rank could send at some time. */
static size_t fill_packet(struct pc_frame *frame)
{
    struct pc_label envelope = {{comm->context, (uint32_t)frame->source}};
    frame->kind = (uint16_t)(draw() % (PC_PACKET_PARTITION + 1));
    frame->label = (struct pc_label){
        {send_ids[draw() % REMEMBERED], receive_ids[draw() % REMEMBERED], (uint32_t)draw_size()}};
    if (frame->kind == PC_PACKET_SHORT || frame->kind == PC_PACKET_OFFER)
        frame->label = envelope;
    if (frame->kind == PC_PACKET_OFFER) {
        struct pc_offer offer = {.size = draw_size(), .address = draw() % 2, .send = 1};
        offer.kind = draw() % (PC_OFFER_LONG + 1);
        frame->ticket = offer.claim.ticket = offer.kind >= PC_OFFER_ENCLOSED ? draw() % 4 : 0;
        memcpy(frame + 1, &offer, sizeof offer);
        return sizeof offer + (offer.kind == PC_OFFER_ENCLOSED ? (size_t)offer.size % 257 : 0);
    }
    if (frame->kind == PC_PACKET_PULL || frame->kind == PC_PACKET_READ ||
        frame->kind == PC_PACKET_FETCH) {
        struct pc_fetch fetch = {.range.start = draw_size()};
        fetch.range.bytes = draw_size();
        memcpy(frame + 1, &fetch, sizeof fetch);
        return frame->kind == PC_PACKET_FETCH ? sizeof fetch : sizeof fetch.range;
    }
    return (size_t)draw_size() % (LONGEST_FRAME - sizeof *frame);
}

static struct pc_frame header_from(int source, enum pc_frame_type type)
{
    const struct pc_wire *wire = pc_wire_of(source);
    return (struct pc_frame){pc_frame_key, source,      wire->received,
                             wire->sent,   wire->spent, .type = (uint16_t)type};
}

static void send_a_frame(void)
{
    static _Alignas(8) uint8_t bytes[LONGEST_FRAME];
    struct pc_frame *frame = (struct pc_frame *)bytes;
    unsigned type = draw() % (4 * PC_FRAME_TYPES);
    memset(bytes, ~FILLER, sizeof bytes);
    *frame = header_from(1 + (int)draw() % 2, type < PC_FRAME_TYPES ? type : PC_FRAME_PACKET);
    frame->ticket = frame->type == PC_FRAME_PACKET ? 0 : draw() % 4;
    frame->label.word[PC_WORD_SEND] = send_ids[0];
    size_t length = sizeof *frame + (frame->type == PC_FRAME_PACKET ? fill_packet(frame) : 0);
    length += frame->type == PC_FRAME_CARD ? sizeof(struct pc_card) : 0;
    for (unsigned how; (how = draw()) >= 208;) {
        unsigned at = draw() % (sizeof *frame + sizeof(struct pc_offer));
        if (how < 232)
            bytes[at] ^= (uint8_t)(1 << how % 8);
        else if (how < 248)
            bytes[at] = (uint8_t)draw();
        else
            length = how % 2 ? at : (size_t)draw_size() % LONGEST_FRAME;
    }
    arrive(bytes, length);
}

static void start_once(void)
{
    struct pc_segment segment;
    if (!pc_segment_create(&segment, 3, 3))
        abort();
    pc_self = (struct pc_self){.job = pc_peers_add(segment), .size = 3};
    pc_self.seat = segment.header->seats;
    pc_lane.bell = &pc_self.seat->bell;
    pc_settings[PC_SETTING_TRANSPORT].value = PC_TRANSPORT_NET;
    pc_settings[PC_SETTING_EAGER_LIMIT].value = 8192;
    pc_settings[PC_SETTING_EAGER_LIMIT].most = 1 << 16;
    pc_spread_start(NULL, NULL);
    pc_lock();
    pc_lane_set_locking(false);
    pc_unlock();
    pc_types_start();
    pc_groups_start();
    pc_comms_start();
    if (!pc_messages_start())
        abort();
    segment.header->seats[1].card = segment.header->seats[2].card = pc_self.seat->card;
    pc_type_vector(2, 1, 2, pc_builtin_type(PC_INT), &every_other, false);
    pc_type_commit(every_other);
}

static void begin(const uint8_t *data, size_t size)
{
    if (!every_other)
        start_once();
    input = data;
    input_end = data + size;
    refusal = NULL;
    struct pc_group *group = pc_group_of_range(0, 1, 3, NULL);
    pc_comm_new(&comm);
    pc_comm_set_members(comm, group, group, &comm->context, 0);
    pc_release(group);
}

static void forget_frames(struct pc_wire *wire)
{
    for (size_t i = 0; i < wire->early.capacity; i++)
        if (wire->early.slots[i].value)
            pc_buffer_give_back(wire->early.slots[i].value);
    pc_map_clear(&wire->early);
    pc_map_clear(&wire->offers);
    wire->credit = wire->spent;
}

static void end_request(struct pc_request *request)
{
    if (request->class->cancel == pc_send_cancel) {
        pc_send_end_cancelled((struct pc_send *)request);
        return;
    }
    request->class->cancel(request);
    struct pc_receive *receive = (struct pc_receive *)request;
    if (!pc_request_is_complete(request))
        pc_receive_account(receive, receive->owed);
}

static void end(void)
{
    forget_frames(pc_wire_of(1));
    forget_frames(pc_wire_of(2));
    while (end_a_transfer())
        continue;
    for (int i = 0; i < SLOTS; i++) {
        if (slots[i].request && !pc_request_is_complete(slots[i].request))
            end_request(slots[i].request);
        for (int64_t at = slots[i].bytes; slots[i].request && at < slots[i].bytes + MARGIN; at++)
            if (slots[i].memory[at] != FILLER)
                abort();
        pc_release(slots[i].request);
        slots[i].request = NULL;
    }
    pc_peer(1)->filling_receive = pc_peer(2)->filling_receive = NULL;
    pc_release(comm);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

/* It goes on after a refusal, which would end a real job, to reach more states. */
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    begin(data, size);
    for (int steps = 0; input < input_end && steps < 64; steps++) {
        unsigned step = draw() % 16;
        struct pc_request *request = slots[draw() % SLOTS].request;
        if (step < 6)
            start_request(step % 4 * (step < 4));
        else if (step == 6 && request && !pc_request_is_complete(request))
            request->class->cancel(request);
        else if (step == 7)
            end_a_transfer();
        else
            send_a_frame();
    }
    end();
    return 0;
}

#ifndef FUZZING
static void an_idle_peer_is_asked_well_within_the_shortest_timeout(void **state)
{
    (void)state;
    begin((const uint8_t *)"", 0);
    pc_settings[PC_SETTING_NET_TIMEOUT].value = 1;
    pc_spread.hosts = 2;
    pc_vigil_begin();
    pc_spread.hosts = 1;
    pc_wire_of(1)->silence = 400;
    pc_net_lock();
    pc_vigil_beat();
    pc_net_unlock();
    run_until_idle();
    assert_int_equal(questions, 1);
    end();
}

static void random_frames_stay_inside_the_buffers(void **state)
{
    (void)state;
    struct random draws = random_stream(0);
    for (int round = 0; round < 10000; round++) {
        uint8_t data[200];
        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (uint8_t)random_bits(&draws);
        LLVMFuzzerTestOneInput(data, sizeof data);
    }
    assert_true(pc_message_counters.short_bytes && pc_message_counters.eager_bytes &&
                pc_message_counters.pipelined_bytes && pc_message_counters.single_copy_bytes);
}

struct letter {
    struct pc_frame frame;
    char text[8];
};

static struct letter letter_with(const char *text, uint32_t ahead)
{
    struct letter letter = {.frame = header_from(1, PC_FRAME_PACKET)};
    letter.frame.number += ahead;
    letter.frame.label = (struct pc_label){{comm->context, 1}};
    memcpy(letter.text, text, sizeof letter.text);
    return letter;
}

static void post_receive(int index)
{
    memset(slots[index].memory, FILLER, sizeof slots[index].memory);
    struct pc_data data = pc_bytes(slots[index].memory, slots[index].bytes = 8);
    slots[index].request = pc_route_receive(&(struct pc_route){.comm = comm, .rank = 1}, &data);
}

/* `words` is NULL if it is dropped as a stranger's. */
static void check_kept_out(struct letter letter, const char *words)
{
    refusal = NULL;
    arrive(&letter, sizeof letter);
    assert_true(words ? refusal && strstr(refusal, words) : !refusal);
    assert_false(pc_request_is_complete(slots[0].request));
    assert_int_equal(slots[0].memory[0], FILLER);
}

#define LETTER_WITH(field, value) \
    (letter = letter_with("spoiled", 0), letter.frame.field = (value), letter)

static void a_bad_frame_is_named_and_changes_nothing(void **state)
{
    (void)state;
    struct letter letter;
    begin((const uint8_t *)"", 0);
    post_receive(0);
    check_kept_out(LETTER_WITH(key, pc_frame_key ^ 1), NULL);
    check_kept_out(LETTER_WITH(source, 3), NULL);
    check_kept_out(LETTER_WITH(type, PC_FRAME_TYPES), "no known type");
    check_kept_out(LETTER_WITH(type, PC_FRAME_CREDIT), "too long");
    check_kept_out(LETTER_WITH(kind, PC_PACKET_KINDS), "no known kind");
    check_kept_out(LETTER_WITH(number, letter.frame.number - 1), "repeated");
    check_kept_out(LETTER_WITH(acknowledged, letter.frame.acknowledged + 1), "never sent");
    check_kept_out(LETTER_WITH(label.word[PC_WORD_SOURCE], 2), "not its sender");
    check_kept_out(LETTER_WITH(kind, PC_PACKET_OFFER), "no sense");
    check_kept_out(LETTER_WITH(kind, PC_PACKET_PULLED), "no receive");
    check_kept_out(LETTER_WITH(kind, PC_PACKET_SHARE), "shared memory");
    letter = letter_with("correct", 0);
    arrive(&letter, sizeof letter);
    assert_string_equal(slots[0].memory, "correct");
    end();
}

static void frames_take_effect_in_the_order_of_their_numbers(void **state)
{
    (void)state;
    begin((const uint8_t *)"", 0);
    struct letter letters[] = {letter_with("third..", 2), letter_with("first..", 0),
                               letter_with("second.", 1)};
    for (int i = 0; i < 3; i++) {
        post_receive(i);
        arrive(&letters[i], sizeof letters[i]);
    }
    assert_string_equal(slots[0].memory, "first..");
    assert_string_equal(slots[1].memory, "second.");
    assert_string_equal(slots[2].memory, "third..");
    end();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(an_idle_peer_is_asked_well_within_the_shortest_timeout),
        cmocka_unit_test(random_frames_stay_inside_the_buffers),
        cmocka_unit_test(a_bad_frame_is_named_and_changes_nothing),
        cmocka_unit_test(frames_take_effect_in_the_order_of_their_numbers),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
