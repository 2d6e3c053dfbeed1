// unit
#include "random.h"
#include "transport/shm/inlet.h"
#include "transport/shm/link.h"
#include "unit.h"

static uint32_t sent, received, followed;

static void count_slot(const struct pc_label *label, size_t length)
{
    assert_int_equal(label->word[0], received++);
    assert_int_equal(label->word[1], length);
}

static void count_packet(const struct pc_packet *packet)
{
    count_slot(&packet->label, packet->length);
    struct pc_followers followers = pc_packet_followers(packet);
    for (const struct pc_ring_slot *slot; (slot = pc_follower(&followers, PC_PACKET_SHORT));
         pc_follower_pass(&followers), followed++)
        count_slot(&slot->label, slot->length);
    pc_followers_end(packet, followers);
}

/* Each line of a payload holds the mark that a packet would have there one lap later. */
static void send_future_marks(struct pc_link *link, uint32_t length)
{
    uint32_t *payload = pc_link_reserve(link, length);
    assert_non_null(payload);
    for (uint32_t word = 0; word < length / 4; word++)
        payload[word] = (uint32_t)link->tail + 1 + word / 16 + link->mask + 1;
    pc_link_commit(link, PC_PACKET_SHORT, (struct pc_label){{sent++, length}}, length);
}

static void a_payload_of_future_marks_is_harmless(void **state)
{
    struct pc_link link;
    struct random random = random_stream(0);
    (void)state;
    assert_int_equal(pc_job_join(), 0);
    pc_transport_on(PC_PACKET_SHORT, count_packet);
    pc_link_open(&link, 0);
    for (int burst = 0; burst < 20000; burst++) {
        for (int left = random_between(&random, 1, 20); left; left--) {
            int most = random_between(&random, 0, 9) ? PC_SLOT_MOST + 10 : PC_PACKET_MOST;
            send_future_marks(&link, (uint32_t)random_between(&random, 0, most));
        }
        const struct pc_ring_slot *slot = burst % 2 ? pc_transport_peek(1) : NULL;
        if (slot) {
            count_slot(&slot->label, slot->length);
            pc_transport_skip();
        }
        pc_transport_poll(false);
        assert_int_equal(received, sent);
        assert_null(pc_transport_peek(1));
        assert_false(pc_transport_poll(false));
    }
    assert_true(followed > sent / 4);
    pc_job_leave();
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(a_payload_of_future_marks_is_harmless)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
