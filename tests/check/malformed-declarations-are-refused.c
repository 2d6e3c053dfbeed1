// unit
#include "transport/packet.h"

#include "unit.h"

static pc_packet_handler *handler;
static int refusals;

#define pc_transport_on(kind, function) (handler = (function))
#define pc_packet_refuse(packet, what) (refusals++)

#include "check/declaration.c" /* NOLINT(bugprone-suspicious-include): to reroute it */

enum { WHOLE = sizeof(struct pc_declaration) + 8 };

/* A sound declaration of `length` bytes, but that `count` of them from `at` are 0xff. */
static bool is_refused(uint32_t stamp, uint32_t errand, size_t length, size_t at, size_t count)
{
    char *payload = pc_alloc(length + !length);
    int before = refusals;
    memset(payload + at, 0xff, count);
    pc_declarations_start();
    handler(&(struct pc_packet){.label = {{stamp, errand}}, .payload = payload, .length = length});
    free(payload);
    return refusals > before;
}

static void a_declaration_is_taken_once_and_only_if_sound(void **state)
{
    (void)state;
    size_t module = offsetof(struct pc_declaration, module);
    for (size_t length = 0; length <= sizeof(struct pc_declaration); length++)
        assert_true(is_refused(2, DECLARE, length, 0, 0));
    assert_true(is_refused(2, DECLARE, WHOLE + PC_STATED_PATH, 0, 0));
    assert_true(is_refused(2, DECLARE, WHOLE, module, WHOLE - module));
    assert_true(is_refused(2, DECLARE, WHOLE, offsetof(struct pc_declaration, unit_size), 8));
    assert_true(is_refused(2, DECLARE, WHOLE, offsetof(struct pc_declaration, ready), 1));
    assert_true(
        is_refused(2, DECLARE, WHOLE, offsetof(struct pc_declaration, call), PC_STATED_NAME));
    assert_true(
        is_refused(2, DECLARE, WHOLE, offsetof(struct pc_declaration, unit_text), PC_UNIT_TEXT));
    assert_true(is_refused(2, RECEIPT, 0, 0, 0));
    assert_true(is_refused(2, RECEIPT + 1, WHOLE, 0, 0));
    assert_int_equal(heard.count, 0);
    assert_false(is_refused(2, DECLARE, WHOLE, 0, 0));
    assert_true(is_refused(2, DECLARE, WHOLE, 0, 0));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(a_declaration_is_taken_once_and_only_if_sound),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
