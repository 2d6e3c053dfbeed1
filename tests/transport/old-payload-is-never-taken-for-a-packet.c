// unit
#include "random.h"
#include "transport/shm/inlet.h"
#include "transport/shm/link.h"
#include "unit.h"

static uint32_t received;

static void count_packet(const struct pc_packet *packet)
{
    assert_int_equal(packet->label.word[0], received++);
    assert_int_equal(packet->label.word[1], packet->length);
}

/* Each line of a payload holds the mark that a packet would have there one lap later. */
static void a_payload_of_future_marks_is_harmless(void **state)
{
    struct pc_link link;
    struct random random = random_stream(0);
    (void)state;
    assert_int_equal(pc_job_join(), 0);
    pc_transport_on(PC_PACKET_SHORT, count_packet);
    pc_link_open(&link, 0);
    for (uint32_t sent = 0; sent < 20000; sent++) {
        uint32_t length = (uint32_t)random_between(&random, 0, sent % 2 ? PC_PACKET_MOST : 100);
        uint32_t *payload = pc_link_reserve(&link, length);
        assert_non_null(payload);
        for (uint32_t word = 0; word < length / 4; word++)
            payload[word] = (uint32_t)link.tail + 1 + word / 16 + link.mask + 1;
        pc_link_commit(&link, PC_PACKET_SHORT, (struct pc_label){{sent, length}}, length);
        assert_true(pc_transport_poll());
        assert_false(pc_transport_poll());
        assert_int_equal(received, sent + 1);
    }
    pc_job_leave();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_payload_of_future_marks_is_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
