// ranks: 1
// threads
/* The standard lets any thread make these calls at any time, whatever the thread level. */
#include "check.h"

#include <pthread.h>
#include <stdatomic.h>

enum { THREADS = 3, ROUNDS = 2000 };

static MPI_Info shared;
static atomic_int rounds;
static atomic_bool done;

static void ignore(MPI_Session *session, int *code, ...)
{
    (void)session, (void)code;
}

static void use_info(const char *key)
{
    MPI_Info copy;
    char value[16];
    int length = sizeof value, found;
    MPI_Info_set(shared, key, key);
    MPI_Info_dup(shared, &copy);
    MPI_Info_delete(shared, key);
    MPI_Info_get_string(copy, key, &length, value, &found);
    CHECK(found);
    CHECK_TEXT(value, key);
    MPI_Info_free(&copy);
    MPI_Info_get_valuelen(MPI_INFO_ENV, "command", &length, &found);
    CHECK(found);
}

static void use_errors(void)
{
    int class, found;
    MPI_Errhandler handler;
    MPI_Add_error_class(&class);
    MPI_Error_class(class, &found);
    CHECK_EQ(found, class);
    MPI_Remove_error_class(class);
    MPI_Session_create_errhandler(ignore, &handler);
    MPI_Errhandler_free(&handler);
}

static void *work(void *key)
{
    while (!done) {
        int finalized, initialized;
        use_info(key);
        use_errors();
        MPI_Finalized(&finalized);
        MPI_Initialized(&initialized);
        CHECK(initialized || !finalized);
        rounds++;
    }
    return NULL;
}

static void let_the_others_run(void)
{
    for (int goal = rounds + ROUNDS; rounds < goal;)
        use_info("main");
}

int main(void)
{
    static char keys[THREADS][2] = {"a", "b", "c"};
    pthread_t threads[THREADS];
    MPI_Info_create(&shared);
    for (int i = 0; i < THREADS; i++)
        CHECK_EQ(pthread_create(&threads[i], NULL, work, keys[i]), 0);
    let_the_others_run();
    MPI_Init(NULL, NULL);
    for (int goal = rounds + ROUNDS; rounds < goal;) {
        MPI_Info hints;
        MPI_Comm_get_info(MPI_COMM_WORLD, &hints);
        MPI_Comm_set_info(MPI_COMM_WORLD, hints);
        MPI_Info_free(&hints);
    }
    MPI_Finalize();
    let_the_others_run();
    done = true;
    for (int i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    MPI_Info_free(&shared);
}
