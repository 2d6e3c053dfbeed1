// unit
#include "message/match.h"
#include "random.h"
#include "unit.h"

#include <stdlib.h>

enum { STEPS = 6000 };

/* The model is two arrays in order of arrival, searched from the start. */
static struct {
    struct pc_posted posted[STEPS];
    struct pc_envelope wanted[STEPS];
    struct pc_arrived arrived[STEPS];
    bool is_posted[STEPS], is_arrived[STEPS];
} model;

static bool fits(struct pc_envelope wanted, struct pc_envelope envelope)
{
    if (wanted.source != PC_ANY_SOURCE && wanted.source != envelope.source)
        return false;
    return wanted.tag == PC_ANY_TAG || wanted.tag == envelope.tag;
}

static void arrive(struct pc_matcher *matcher, int step, struct pc_envelope envelope)
{
    int oldest = 0;
    while (oldest < step && !(model.is_posted[oldest] && fits(model.wanted[oldest], envelope)))
        oldest++;
    assert_ptr_equal(pc_matcher_find_posted(matcher, envelope),
                     oldest < step ? &model.posted[oldest] : NULL);
    if (oldest < step) {
        pc_matcher_remove_posted(matcher, &model.posted[oldest]);
        model.is_posted[oldest] = false;
    } else {
        model.arrived[step].envelope = envelope;
        model.is_arrived[step] = true;
        pc_matcher_add_arrived(matcher, &model.arrived[step]);
    }
}

static void receive(struct pc_matcher *matcher, int step, struct pc_envelope wanted, bool probe)
{
    int oldest = 0;
    while (oldest < step &&
           !(model.is_arrived[oldest] && fits(wanted, model.arrived[oldest].envelope)))
        oldest++;
    assert_ptr_equal(pc_matcher_find_arrived(matcher, wanted),
                     oldest < step ? &model.arrived[oldest] : NULL);
    if (probe)
        return;
    if (oldest < step) {
        pc_matcher_remove_arrived(matcher, &model.arrived[oldest]);
        model.is_arrived[oldest] = false;
    } else {
        model.wanted[step] = wanted;
        model.is_posted[step] = true;
        pc_matcher_add_posted(matcher, &model.posted[step], wanted);
    }
}

/* The mix of arrivals and receives swings, so that each queue grows long and empties again. */
static void run(struct random *random, int sources, int tags, int wild_percent)
{
    struct pc_matcher matcher;
    pc_matcher_init(&matcher);
    for (int step = 0; step < STEPS; step++) {
        struct pc_envelope envelope = {random_between(random, 0, sources - 1),
                                       random_between(random, 0, tags - 1)};
        int victim = random_between(random, 0, step);
        model.is_posted[step] = model.is_arrived[step] = false;
        if (random_between(random, 0, 99) < (step / 300 % 4 % 3 ? 15 : 85)) {
            arrive(&matcher, step, envelope);
        } else if (model.is_posted[victim]) {
            pc_matcher_remove_posted(&matcher, &model.posted[victim]);
            model.is_posted[victim] = false;
        } else {
            envelope.source =
                random_between(random, 0, 99) < wild_percent ? PC_ANY_SOURCE : envelope.source;
            envelope.tag = random_between(random, 0, 99) < wild_percent ? PC_ANY_TAG : envelope.tag;
            receive(&matcher, step, envelope, random_between(random, 0, 9) == 0);
        }
    }
    struct pc_posted **all = pc_matcher_list_posted(&matcher), **next = all;
    for (int step = 0; step < STEPS; step++)
        if (model.is_posted[step])
            assert_ptr_equal(*next++, &model.posted[step]);
    assert_null(*next);
    free(all);
    pc_matcher_clear(&matcher);
}

static void the_oldest_match_always_wins(void **state)
{
    (void)state;
    for (uint64_t stream = 0; stream < 24; stream++) {
        struct random random = random_stream(stream);
        run(&random, random_between(&random, 1, 6), 1 << stream % 8, (int)(stream % 3) * 20);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_oldest_match_always_wins)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
