/* The client of a manager that serves PMIx, through libpmix. */
#include "job/manager.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/thread.h"
#include "job/module.h"
#include "job/pmix_abi.h"
#include "job/words.h"

#include <dlfcn.h>
#include <limits.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define LIBRARY "libpmix.so.2"

static struct pc_pmix_calls pmix;
static struct pc_pmix_process self;
static atomic_bool is_connected;

/* A launcher that lives in a folder of its own may have the only copy on the host. */
static void *open_copy_of(pid_t daemon)
{
    char *path = pc_format("/proc/%d/maps", (int)daemon), *line = NULL;
    FILE *maps = fopen(path, "re");
    size_t room = 0;
    void *library = NULL;
    while (maps && getline(&line, &room, maps) > 0)
        if (strstr(line, "/" LIBRARY)) {
            line[strcspn(line, "\n")] = '\0';
            library = pc_module_open(strchr(line, '/'));
            break;
        }
    if (maps)
        fclose(maps);
    free(line);
    free(path);
    return library;
}

static bool load(pid_t daemon)
{
    void *library = pc_module_open(LIBRARY);
    if (!library && !(library = open_copy_of(daemon)))
        return pc_fail(false,
                       "this process was started by a PMIx launcher, and needs " LIBRARY
                       ": %s `srun --mpi=pmi2` and mpiexec.hydra need no library.",
                       pc_failure());
    bool whole =
        (pmix.init = dlsym(library, "PMIx_Init")) &&
        (pmix.finalize = dlsym(library, "PMIx_Finalize")) &&
        (pmix.abort = dlsym(library, "PMIx_Abort")) && (pmix.put = dlsym(library, "PMIx_Put")) &&
        (pmix.commit = dlsym(library, "PMIx_Commit")) &&
        (pmix.fence = dlsym(library, "PMIx_Fence")) && (pmix.get = dlsym(library, "PMIx_Get")) &&
        (pmix.explain = dlsym(library, "PMIx_Error_string"));
    return whole || pc_fail(false, "%s.", dlerror());
}

static bool succeeds(const char *call, int error)
{
    return !error || pc_fail(false, "%s: %s.", call, pmix.explain(error));
}

/* The thread that libpmix starts must take none of the user's signals. */
static bool connect_to_server(void)
{
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    is_connected = succeeds("PMIx_Init", pmix.init(&self, NULL, 0));
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    return is_connected || pc_fail(false, "cannot talk to the PMIx launcher: %s", pc_failure());
}

static struct pc_pmix_process process(uint32_t rank)
{
    struct pc_pmix_process other = self;
    other.rank = rank;
    return other;
}

/* -1 if the manager does not say. */
static int fact(uint32_t rank, const char *key)
{
    struct pc_pmix_process whose = process(rank);
    struct pc_pmix_info optional = {PC_PMIX_OPTIONAL, .value = {PC_PMIX_BOOL, .flag = true}};
    struct pc_pmix_value *value = NULL;
    bool known = pmix.get(&whose, key, &optional, 1, &value) == 0 && value &&
                 (value->type == PC_PMIX_UINT32 || value->type == PC_PMIX_INT);
    int number = known ? value->integer : -1;
    free(value);
    return number;
}

static bool open_library(struct pc_manager_facts *facts)
{
    if (!load(facts->daemon) || !connect_to_server())
        return false;
    facts->rank = (int)self.rank;
    facts->size = fact(PC_PMIX_WHOLE_JOB, PC_PMIX_JOB_SIZE);
    facts->universe = fact(PC_PMIX_WHOLE_JOB, PC_PMIX_UNIV_SIZE);
    facts->appnum = fact(self.rank, PC_PMIX_APPNUM);
    return true;
}

static bool put(const char *key, const char *text)
{
    struct pc_pmix_value value = {PC_PMIX_STRING, .string = (char *)text};
    return succeeds("PMIx_Put", pmix.put(PC_PMIX_GLOBAL, key, &value));
}

/* The daemons swap all texts here, so that a rank's later questions never leave its host, and
 * are answered even once a link is cut. */
static bool fence(void)
{
    struct pc_pmix_process all = process(PC_PMIX_WHOLE_JOB);
    struct pc_pmix_info collect = {PC_PMIX_COLLECT_DATA, .value = {PC_PMIX_BOOL, .flag = true}};
    return succeeds("PMIx_Commit", pmix.commit()) &&
           succeeds("PMIx_Fence", pmix.fence(&all, 1, &collect, 1));
}

static bool get(int rank, const char *key, char text[PC_MANAGER_TEXT + 1])
{
    struct pc_pmix_process whose = process((uint32_t)rank);
    struct pc_pmix_info timeout = {PC_PMIX_TIMEOUT,
                                   .value = {PC_PMIX_INT, .integer = PC_MANAGER_SECONDS}};
    struct pc_pmix_value *value = NULL;
    if (!succeeds("PMIx_Get", pmix.get(&whose, key, &timeout, 1, &value)))
        return false;
    char *string = value && value->type == PC_PMIX_STRING ? value->string : NULL;
    snprintf(text, PC_MANAGER_TEXT + 1, "%s", string ? string : "");
    free(string);
    free(value);
    return true;
}

static bool set_finished(bool finished)
{
    if (!finished)
        return is_connected || connect_to_server();
    return !atomic_exchange(&is_connected, false) ||
           succeeds("PMIx_Finalize", pmix.finalize(NULL, 0));
}

static void *ask_to_abort(void *status)
{
    pmix.abort((int)(intptr_t)status, NULL, NULL, 0);
    return NULL;
}

/* PMIx_Abort waits for the server's answer, however long that takes. */
static void abort_job(int status)
{
    pthread_t thread;
    struct timespec deadline;
    clock_gettime(CLOCK_REALTIME, &deadline);
    deadline.tv_sec += PC_MANAGER_LAST_SECONDS;
    if (is_connected && pc_thread_start(&thread, ask_to_abort, (void *)(intptr_t)status))
        pthread_timedjoin_np(thread, NULL, &deadline);
}

const struct pc_manager pc_pmix = {open_library, put, fence, get, set_finished, abort_job};
