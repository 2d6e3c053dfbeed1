// unit
// fuzz
/* A host with sends and receives pending, whose relay gets whatever the input makes up. */
#include "base/memory.h"
#include "message/route.h"
#include "transport/packet.h"

#include "random.h"
#include "unit.h"

enum { SIZE = 200000, MARGIN = 40000, FILLER = 0x5a, SECRET = 0xc3 };

static jmp_buf end_of_job;

static struct pc_request *listen_for(const struct pc_route *route, const struct pc_data *data);
static struct pc_request *send_off(const struct pc_route *route, const struct pc_data *data);

#define pc_route_receive listen_for
#define pc_route_send send_off
#define pc_route_try_send(route, data) false
#define pc_packet_refuse(packet, what) ((void)(packet), longjmp(end_of_job, 1))
#define pc_moc_host_die end_job

/* NOLINTBEGIN(bugprone-suspicious-include): the fuzzer must instrument them, and reroute them. */
#include "cell/host/layout.c"
#include "cell/host/relay.c"
#include "cell/protocol/rank.c"
#include "cell/protocol/receiver.c"
#include "cell/protocol/request.c"
#include "cell/protocol/sender.c"
/* NOLINTEND(bugprone-suspicious-include) */

static struct pc_moc_rank me;
static struct pc_moc_layout layout;
static char memory[MARGIN + SIZE + MARGIN];
static const uint8_t *input, *input_end;
static int refusals;

void end_job(int status, const char *text)
{
    (void)status, (void)text;
    longjmp(end_of_job, 1);
}

static struct pc_request *listen_for(const struct pc_route *route, const struct pc_data *data)
{
    (void)route, (void)data;
    return pc_request_new(NULL);
}

static struct pc_request *send_off(const struct pc_route *route, const struct pc_data *data)
{
    const struct pc_moc_packet *packet = data->base;
    const char *payload = payload_size(packet) ? (const char *)(packet + 1) : packet->bytes;
    if (route->rank != 1 || memchr(payload, SECRET, packet->length))
        abort();
    struct pc_request *request = pc_request_new(NULL);
    pc_request_complete(request);
    return request;
}

static unsigned draw(void)
{
    return input < input_end ? *input++ : 0;
}

static int64_t draw_size(void)
{
    static const int64_t sizes[] = {0,     8,      41,   1000,     8192, 32768,     131072,
                                    50000, 150000, SIZE, SIZE + 1, -1,   INT64_MAX, INT64_MIN};
    return sizes[draw() % PC_COUNT_OF(sizes)];
}

/* Rank 1 is the other host, and rank 2 its cell. */
static void start_request(bool sends)
{
    int64_t size = pc_min(pc_max(draw_size(), 0), SIZE);
    struct pc_moc_message message = {memory + MARGIN + SIZE - size, size, 1 + (int)(draw() % 2), 0};
    if (me.requests_taken >= PC_MOC_REQUESTS)
        return;
    if (sends)
        pc_moc_start_send(&me, message, draw() % 2 ? PC_MOC_STANDARD : PC_MOC_SYNCHRONOUS);
    else
        pc_moc_start_receive(&me, message);
}

static void make_up(struct pc_moc_packet *packet)
{
    *packet = (struct pc_moc_packet){.kind = draw() % PC_MOC_ABORT};
    packet->source = 1 + (int)(draw() % 2);
    if (packet->kind == PC_MOC_PULL || packet->kind == PC_MOC_DATA)
        packet->tag = (int)(draw() % 3);
    if (packet->kind == PC_MOC_EAGER || packet->kind == PC_MOC_DATA) {
        packet->length = (uint16_t)draw_size();
    } else {
        packet->terms.size = draw_size();
        packet->terms.limit = draw_size();
    }
    while (draw() >= 232)
        ((uint8_t *)packet)[draw() % sizeof *packet] = (uint8_t)(draw() % SECRET);
}

static void land(const struct pc_moc_packet *packet)
{
    landing->packet = *packet;
    if (packet->kind == PC_MOC_EAGER || packet->kind == PC_MOC_DATA)
        memset(landing->packet.bytes, 0, sizeof packet->bytes);
    int64_t bytes = (int64_t)sizeof *packet + pc_min((int64_t)payload_size(packet), PC_MOC_PAYLOAD);
    receive->status = (struct pc_status){.source = 1, .bytes = draw() == 255 ? draw() : bytes};
    pc_request_complete(receive);
    pc_moc_relay_advance(&me);
    while (pc_moc_advance(&me, true))
        continue;
}

static void take_step(unsigned step)
{
    struct pc_moc_packet packet;
    if (step < 96) {
        start_request(step % 2);
        return;
    }
    make_up(&packet);
    for (int times = step == 255 ? 100 : 1; times > 0; times--)
        land(&packet);
}

static bool take_zeroed(enum pc_moc_memory kind, size_t size, void **result, char *trouble)
{
    (void)kind, (void)trouble;
    *result = pc_alloc(size);
    return true;
}

static void give_back(enum pc_moc_memory kind, void *taken)
{
    (void)kind;
    free(taken);
}

static void start_host(void)
{
    static const struct pc_moc_backend backend = {.allocate = take_zeroed, .release = give_back};
    static const int cells[] = {0, 1};
    static struct pc_group group = {.size = 2, .stride = 1};
    static struct pc_comm comm = {.local = &group};
    static struct pc_bell bell, *bells[] = {&bell};
    pc_types_start();
    pc_moc_bells = bells;
    layout = (struct pc_moc_layout){.backend = &backend, .world.hosts = 2};
    pc_moc_layout_make(&layout, cells, NULL);
    me = (struct pc_moc_rank){.call = "MOC_Wait"};
    pc_moc_rank_start(&me, &layout.world, 0, layout.host_annex);
    pc_moc_relay_start(&comm, cells);
    memset(memory, SECRET, sizeof memory);
    memset(memory + MARGIN, FILLER, SIZE);
}

static bool is_secret(const char *margin)
{
    return margin[0] == (char)SECRET && memcmp(margin, margin + 1, MARGIN - 1) == 0;
}

static void stop_host(void)
{
    if (!pc_request_is_complete(receive))
        pc_request_complete(receive);
    pc_release(receive);
    free(landing);
    free(queues);
    free(first_cells);
    pc_moc_layout_release(&layout);
    if (!is_secret(memory) || !is_secret(memory + MARGIN + SIZE))
        abort();
}

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size);

int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size)
{
    input = data;
    input_end = data + size;
    start_host();
    if (setjmp(end_of_job)) {
        refusals++;
        input = input_end;
    }
    while (input < input_end)
        take_step(draw());
    stop_host();
    return 0;
}

#ifndef FUZZING
static void made_up_packets_neither_write_nor_read_outside_the_buffers(void **state)
{
    (void)state;
    struct random draws = random_stream(0);
    for (int round = 0; round < 800; round++) {
        uint8_t data[64];
        for (size_t i = 0; i < sizeof data; i++)
            data[i] = (uint8_t)random_between(&draws, 0, i < 6 ? 95 : 255);
        LLVMFuzzerTestOneInput(data, sizeof data);
    }
    assert_true(refusals > 250);
}

static bool is_refused(const uint8_t *data, size_t size)
{
    int before = refusals;
    LLVMFuzzerTestOneInput(data, size);
    return refusals > before;
}

/* The numbers are steps, and places in the table of sizes. */
static void each_limit_is_exact(void **state)
{
    (void)state;
    for (uint8_t beyond = 0; beyond < 2; beyond++) {
        const uint8_t pull[] = {1, 9, 0, 1, 96, PC_MOC_PULL, 0, 0, 9 + beyond, 9 + beyond};
        assert_int_equal(is_refused(pull, sizeof pull), beyond);
        const uint8_t data[] = {0,  1,           0, 96, PC_MOC_OFFER, 0, 3, 0, 0, 0,
                                96, PC_MOC_DATA, 0, 0,  1 + beyond};
        assert_int_equal(is_refused(data, sizeof data), beyond);
        const uint8_t flood[] = {254 + beyond, PC_MOC_EAGER, 0, 4};
        assert_int_equal(is_refused(flood, sizeof flood), beyond);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(made_up_packets_neither_write_nor_read_outside_the_buffers),
        cmocka_unit_test(each_limit_is_exact),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
#endif
