// unit
// threads
#include "base/lane.h"
#include "unit.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

enum { TRIALS = 40, RIVALS = 2, TURNS = 2000 };

static volatile int counter;
static atomic_int rivals_done;

static void count_slowly(void)
{
    pc_lock();
    int before = counter;
    for (int i = 0; i < 4; i++)
        pc_relax();
    counter = before + 1;
    pc_unlock();
}

static void *rival(void *unused)
{
    for (int i = 0; i < TURNS; i++)
        count_slowly();
    rivals_done++;
    return unused;
}

/* One thread earns the favour, and goes on taking the lock while others arrive. */
static bool no_count_is_lost(void)
{
    static struct pc_bell bell;
    pc_bell_offer_to_pay(pc_lane.bell = &bell);
    int own = 0;
    for (; own < TURNS; own++)
        count_slowly();
    bool may_be_favoured = bell.word & PC_BELL_OWNER_PAYS;
    if (may_be_favoured != (pc_lane.favourite == pc_thread_identity()))
        return false;
    pthread_t threads[RIVALS];
    for (int i = 0; i < RIVALS; i++)
        if (pthread_create(&threads[i], NULL, rival, NULL) != 0)
            return false;
    for (; rivals_done < RIVALS; own++)
        count_slowly();
    for (int i = 0; i < RIVALS; i++)
        pthread_join(threads[i], NULL);
    return counter == own + RIVALS * TURNS && !pc_lane.favourite;
}

/* A process has a favourite only once, so each trial takes a new one. */
static void the_favourite_gives_way_to_other_threads(void **state)
{
    (void)state;
    for (int trial = 0; trial < TRIALS; trial++) {
        pid_t child = fork();
        if (child == 0)
            _exit(!no_count_is_lost());
        int status;
        assert_int_equal(waitpid(child, &status, 0), child);
        assert_int_equal(status, 0);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {cmocka_unit_test(the_favourite_gives_way_to_other_threads)};
    return cmocka_run_group_tests(tests, NULL, NULL);
}
