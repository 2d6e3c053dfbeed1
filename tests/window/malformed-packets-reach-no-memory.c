// unit
// fuzz
/* Two ranks of a window in one process, with a wire between them that the input may corrupt. */
#include "context/comm.h"
#include "job/job.h"
#include "message/outbox.h"
#include "message/progress.h"
#include "message/route.h"
#include "type/construct.h"

#include "random.h"
#include "unit.h"

enum { SIZE = 20000, MARGIN = 4096, FILLER = 0x5a, MOST_PACKETS = 256, LONGEST = 8200 };

static struct pc_comm comms[2];
static struct pc_seat seat;
static pc_packet_handler *handler;
static const char *refusal;

static void put_on_wire(int process, enum pc_packet_kind kind, struct pc_label label,
                        const void *payload, size_t length);
static struct pc_request *carry(const struct pc_route *route, const struct pc_data *data);
static void deliver_until(bool (*holds)(void *), void *argument);

#define pc_comm_of_context(context) ((context) < 2 ? &comms[context] : NULL)
#define pc_process_seat(process) ((void)(process), &seat)
#define pc_transport_on(kind, function) (handler = (function))
#define pc_packet_refuse(packet, what) ((void)(packet), refusal = (what))
#define pc_post put_on_wire
#define pc_post_most(process) ((void)(process), (size_t)LONGEST)
#define pc_route_send carry
#define pc_route_receive carry
#define pc_wait_until deliver_until
#define pc_win_serve serve_nobody

/* NOLINTBEGIN(bugprone-suspicious-include): the fuzzer must instrument them, and reroute them. */
#include "window/batch.c"
#include "window/bundle.c"
#include "window/control.c"
#include "window/origin.c"
#include "window/passive.c"
#include "window/service.c"
/* NOLINTEND(bugprone-suspicious-include) */

struct parcel {
    int to;
    struct pc_label label;
    size_t length;
    char payload[LONGEST];
};

static struct parcel wire[MOST_PACKETS];
static int posted, delivered;
static bool stuck;
static const uint8_t *input, *input_end;

static struct pc_win wins[2];
static struct pc_target targets[2][2];
static char memories[2][MARGIN + SIZE + MARGIN]; /* the origin's buffer, and the window */
static _Alignas(PC_CACHE_LINE) char controls[2][sizeof(struct pc_control) + PC_CACHE_LINE];
static struct pc_type *every_other;

void serve_nobody(struct pc_win *win)
{
    (void)win;
}

static unsigned draw(void)
{
    return input < input_end ? *input++ : 0;
}

static unsigned draw_wide(void)
{
    unsigned high = draw();
    return high << 8 | draw();
}

static void put_on_wire(int process, enum pc_packet_kind kind, struct pc_label label,
                        const void *payload, size_t length)
{
    (void)kind;
    if (length > LONGEST)
        abort();
    if ((stuck |= posted == MOST_PACKETS))
        return;
    struct parcel *parcel = &wire[posted++];
    parcel->to = process;
    parcel->label = label;
    parcel->length = length;
    if (length)
        memcpy(parcel->payload, payload, length);
}

static bool lies_in(const char *memory, const struct pc_data *data)
{
    uintptr_t offset = (uintptr_t)data->base - (uintptr_t)(memory + MARGIN);
    return offset <= SIZE && pc_data_size(data) <= SIZE - (int64_t)offset;
}

static struct pc_request *carry(const struct pc_route *route, const struct pc_data *data)
{
    (void)route;
    if (data->count < 0 ||
        (data->count && !lies_in(memories[0], data) && !lies_in(memories[1], data)))
        abort();
    struct pc_request *request = pc_request_new(NULL);
    request->status.bytes = pc_data_size(data);
    pc_request_complete(request);
    return request;
}

static void resize(struct parcel *parcel, size_t length)
{
    if (length > parcel->length)
        memset(parcel->payload + parcel->length, 0, length - parcel->length);
    parcel->length = length;
}

static void corrupt(struct parcel *parcel)
{
    for (unsigned how; (how = draw()) >= 192;) {
        if (how < 216)
            ((uint8_t *)&parcel->label)[draw() % sizeof parcel->label] ^= 1 << how % 8;
        else if (how < 224)
            ((uint8_t *)&parcel->label)[draw() % sizeof parcel->label] = (uint8_t)draw();
        else if (how < 244)
            parcel->payload[draw() % 64] = (char)draw();
        else if (how < 250)
            parcel->payload[draw_wide() % LONGEST] = (char)draw();
        else if (how < 253)
            resize(parcel, draw_wide() % (LONGEST + 1));
        else
            put_on_wire((int)how % 2, PC_PACKET_WINDOW, parcel->label, parcel->payload,
                        parcel->length);
    }
}

static bool deliver_one(void)
{
    pc_win_dispatch();
    if (refusal || delivered == posted)
        return false;
    struct parcel *parcel = &wire[delivered++];
    corrupt(parcel);
    void *exact = pc_clone(parcel->payload, parcel->length);
    handler(&(struct pc_packet){.process = 1 - parcel->to,
                                .label = parcel->label,
                                .payload = exact,
                                .length = parcel->length});
    free(exact);
    return true;
}

static void deliver_until(bool (*holds)(void *), void *argument)
{
    while (!stuck && !holds(argument))
        stuck = !deliver_one();
}

static void open_rank(int rank, bool dynamic)
{
    static struct pc_group group = {.size = 2, .stride = 1};
    static int ranks[] = {0, 1};
    struct pc_win *win = &wins[rank];
    comms[rank] = (struct pc_comm){.local = &group, .rank = rank, .common_context = 1 - rank};
    *win = (struct pc_win){.entity.object.references = 1,
                           .base = dynamic ? NULL : memories[rank] + MARGIN,
                           .flavor = dynamic ? PC_WIN_FLAVOR_DYNAMIC : PC_WIN_FLAVOR_CREATE,
                           .ranks = 2,
                           .targets = targets[rank],
                           .comm = &comms[rank],
                           .sharers = &ranks[rank],
                           .sharer_count = 1};
    for (struct pc_target *target = targets[rank]; target < targets[rank] + 2; target++) {
        int other = (int)(target - targets[rank]);
        *target = (struct pc_target){.size = dynamic ? 0 : SIZE, .unit = 1, .rank = other};
        target->direct = other == rank;
        target->remote = other != rank;
        pc_list_init(&target->traffic.operations);
        pc_list_init(&target->traffic.fetches);
        pc_list_init(&target->traffic.stores);
    }
    pc_win_self(win)->base = win->base;
    pc_win_self(win)->control = memset(controls[rank], 0, sizeof controls[rank]);
    memset(memories[rank], FILLER, sizeof memories[rank]);
    if (dynamic)
        pc_win_attach(win, memories[rank] + MARGIN, SIZE);
    pc_service_start(win);
}

static void open_both(bool dynamic, const uint8_t *data, size_t size)
{
    if (!every_other) {
        pc_lock();
        pc_lane_set_locking(false);
        pc_unlock();
        pc_types_start();
        pc_type_vector(2, 1, 2, pc_builtin_type(PC_INT), &every_other, false);
        pc_type_commit(every_other);
    }
    input = data;
    input_end = data + size;
    refusal = NULL;
    stuck = false;
    posted = delivered = pc_origin_locks_asked = 0;
    open_rank(0, dynamic);
    open_rank(1, dynamic);
}

static bool is_untouched(const char *memory, int bytes)
{
    return memory[0] == FILLER && memcmp(memory, memory + 1, (size_t)bytes - 1) == 0;
}

static void close_both(void)
{
    struct pc_traffic *traffic = &targets[0][1].traffic;
    while (!pc_list_is_empty(&traffic->fetches))
        end_part((struct part *)traffic->fetches.next);
    while (!pc_list_is_empty(&traffic->stores))
        end_part((struct part *)traffic->stores.next);
    for (int rank = 0; rank < 2; rank++) {
        pc_service_stop(&wins[rank]);
        pc_ranges_free_all(&wins[rank].regions);
        if (!is_untouched(memories[rank], MARGIN) ||
            !is_untouched(memories[rank] + MARGIN + SIZE, MARGIN))
            abort();
    }
}

static void operate(unsigned verb)
{
    static const uint32_t types[] = {PC_INT, PC_BYTE, PC_DOUBLE, PC_2INT, PC_SHORT_INT};
    static const uint32_t ops[] = {PC_SUM, PC_REPLACE, PC_MAXLOC, PC_BXOR, PC_NO_OP, PC_PROD};
    unsigned which = draw() % (PC_COUNT_OF(types) + 1);
    struct pc_type *type = which < PC_COUNT_OF(types) ? pc_builtin_type(types[which]) : every_other;
    struct pc_op *op = pc_builtin_op(ops[draw() % PC_COUNT_OF(ops)]);
    int64_t count = 1 + (draw() < 200 ? draw() % 4 : draw_wide() % (SIZE / type->extent));
    struct pc_data data = {memories[0] + MARGIN, count, type};
    struct pc_place place = {1, draw() % 2 ? SIZE - count * type->extent : 0, count, type};
    if (pc_win_is_dynamic(wins))
        place.disp += (intptr_t)memories[1] + MARGIN;
    if (verb == 0)
        pc_rput(&data, &place, wins, NULL);
    else if (verb == 1)
        pc_rget(&data, &place, wins, NULL);
    else if (verb == 2)
        pc_raccumulate(&data, &place, op, wins, NULL);
    else if (verb == 3)
        pc_rget_accumulate(&data, &data, &place, op, wins, NULL);
    else
        pc_compare_and_swap_slowly(data.base, data.base, data.base, type, 1, place.disp, wins);
}

/* The target takes its own lock only if that is free, and gives it back when the input says. */
static void toggle_targets_lock(void)
{
    struct pc_control *control = targets[1][1].control;
    if (targets[1][1].open)
        pc_win_unlock(1, &wins[1]);
    else if (control->requested == control->released && !pc_origin_locks_asked)
        pc_win_lock(PC_LOCK_EXCLUSIVE, 1, 0, &wins[1]);
}

static void take_step(unsigned step)
{
    if (step == 0)
        toggle_targets_lock();
    else if (step == 1)
        deliver_one();
    else if (wins->epoch == PC_EPOCH_NONE && step == 2)
        pc_win_lock_all(0, wins);
    else if (wins->epoch == PC_EPOCH_NONE)
        pc_win_lock(step % 2 ? PC_LOCK_SHARED : PC_LOCK_EXCLUSIVE, 1, 0, wins);
    else if (step == 2)
        pc_win_flush(1, wins);
    else if (step == 3 && wins->epoch == PC_EPOCH_LOCK)
        pc_win_unlock(1, wins);
    else if (step == 3)
        pc_win_unlock_all(wins);
    else
        operate(step - 4);
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    open_both(size && data[0] % 2, data, size);
    while (input < input_end && !refusal && !stuck)
        take_step(draw() % 9);
    while (deliver_one())
        continue;
    close_both();
    return 0;
}

#ifndef FUZZING
static void corrupted_traffic_stays_inside_the_buffers(void **state)
{
    (void)state;
    struct random draws = random_stream(0);
    int refused = 0;
    for (int round = 0; round < 8000; round++) {
        uint8_t data[160];
        bool honest = round % 4 == 0;
        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (uint8_t)random_between(&draws, 0, honest ? 191 : 255);
        LLVMFuzzerTestOneInput(data, sizeof data);
        if (honest && refusal)
            fail_msg("an honest packet was refused: %s", refusal);
        refused += refusal != NULL;
    }
    assert_true(refused > 800);
}

static void check_refused(struct pc_order order, struct pc_strip strip, size_t operand,
                          const char *words)
{
    char payload[sizeof strip + 64] = {0};
    memcpy(payload, &strip, sizeof strip);
    open_both(false, (const uint8_t *)"", 0);
    order.strips = 1;
    pc_win_send(wins, 1, order, payload, sizeof strip + operand);
    deliver_one();
    assert_true(refusal && strstr(refusal, words));
    assert_true(is_untouched(memories[1], sizeof memories[1]));
    close_both();
}

static void a_bad_order_is_named_and_changes_nothing(void **state)
{
    (void)state;
    struct pc_order put = {.action = PC_ACTION_APPLY, .detail = PC_REPLACE}, sum = put;
    check_refused(put, (struct pc_strip){SIZE - 7, 0, 8, 1}, 8, "outside");
    check_refused(put, (struct pc_strip){0, -4, 4, 2}, 8, "outside");
    check_refused(put, (struct pc_strip){0, INT64_MIN, 4, 3}, 12, "outside");
    check_refused(put, (struct pc_strip){0, 0, 8, 1}, 7, "does not fit");
    check_refused(put, (struct pc_strip){0, 0, 8, 1 << 29}, 0, "more than a packet");
    sum.detail = PC_SUM;
    check_refused(sum, (struct pc_strip){0, 0, 8, 1}, 8, "no type");
    sum.value = PC_INT;
    check_refused(sum, (struct pc_strip){0, 0, 6, 1}, 6, "whole elements");
    sum.value = PC_COMM_WORLD;
    check_refused(sum, (struct pc_strip){0, 0, 8, 1}, 8, "predefined type");
    sum.value = PC_C_BOOL;
    check_refused(sum, (struct pc_strip){0, 0, 8, 1}, 8, "does not suit");
    check_refused((struct pc_order){.action = PC_ACTION_LONG_GET}, (struct pc_strip){0, 1, SIZE, 0},
                  0, "outside");
    check_refused((struct pc_order){.action = PC_ACTION_FETCHED}, (struct pc_strip){0}, 0,
                  "not asked");
}

static void put_a_word(int64_t disp)
{
    struct pc_data word = pc_bytes("a word.", 8);
    assert_int_equal(pc_rput(&word, &(struct pc_place){1, disp, 8, word.type}, wins, NULL), 0);
}

static void a_short_epoch_is_one_packet_each_way(void **state)
{
    (void)state;
    open_both(false, (const uint8_t *)"", 0);
    pc_win_lock(PC_LOCK_EXCLUSIVE, 1, 0, wins);
    for (int64_t disp = 0; disp < 160; disp += 8)
        put_a_word(disp);
    pc_win_unlock(1, wins);
    assert_int_equal(posted, 2);
    assert_string_equal(memories[1] + MARGIN + 152, "a word.");
    close_both();
}

static void nothing_is_done_ahead_of_the_lock(void **state)
{
    (void)state;
    open_both(false, (const uint8_t *)"", 0);
    pc_win_lock(PC_LOCK_SHARED, 1, 0, &wins[1]);
    pc_win_lock(PC_LOCK_EXCLUSIVE, 1, 0, wins);
    put_a_word(0);
    pc_win_flush(1, wins);
    assert_true(stuck);
    assert_true(is_untouched(memories[1], sizeof memories[1]));
    stuck = false;
    pc_win_unlock(1, &wins[1]);
    pc_win_unlock(1, wins);
    assert_false(stuck);
    assert_string_equal(memories[1] + MARGIN, "a word.");
    close_both();
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(corrupted_traffic_stays_inside_the_buffers),
        cmocka_unit_test(a_bad_order_is_named_and_changes_nothing),
        cmocka_unit_test(a_short_epoch_is_one_packet_each_way),
        cmocka_unit_test(nothing_is_done_ahead_of_the_lock),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
