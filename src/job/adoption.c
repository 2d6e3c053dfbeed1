/* A process that started alone has nobody to hand out its segment, or to spawn for it. When it
 * first needs that, it starts an mpiexec, which stays until it and its children have ended.
 */
#include "job/job.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/link.h"
#include "job/words.h"
#include "parcell/constants.h"

#include <dlfcn.h>
#include <errno.h>
#include <spawn.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* The one that came with this library; or, where that is linked into the program, PATH's. */
static char *find_mpiexec(void)
{
    Dl_info library;
    char *path = dladdr(&pc_self, &library) ? realpath(library.dli_fname, NULL) : NULL;
    char *beside =
        path ? pc_format("%.*s/../bin/mpiexec", (int)(strrchr(path, '/') - path), path) : NULL;
    free(path);
    if (beside && access(beside, X_OK) == 0)
        return beside;
    free(beside);
    return pc_clone_string("mpiexec");
}

static bool start_mpiexec(int link)
{
    char *arguments[] = {find_mpiexec(), PC_ADOPT_FLAG, NULL};
    posix_spawn_file_actions_t actions;
    pid_t child;
    posix_spawn_file_actions_init(&actions);
    posix_spawn_file_actions_adddup2(&actions, link, STDIN_FILENO);
    int error = posix_spawnp(&child, arguments[0], &actions, NULL, arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    if (error)
        pc_describe_failure("%.200s: %s.", arguments[0], strerror(error));
    else
        TEMP_FAILURE_RETRY(waitpid(child, NULL, 0)); /* it forks, and ends at once */
    free(arguments[0]);
    return !error;
}

static bool be_adopted(struct pc_note *note)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC, 0, ends) != 0)
        return pc_fail(false, "socketpair: %m.");
    bool started = start_mpiexec(ends[1]);
    close(ends[1]);
    bool adopted = started && pc_link_exchange(ends[0], note);
    close(ends[0]);
    return adopted;
}

int pc_job_need_launcher(void)
{
    if (pc_self.launch)
        return 0;
    struct pc_note note = {
        .verb = PC_VERB_ADOPT, .file_count = 1, .files = {pc_self.job->segment.fd}};
    if (!be_adopted(&note))
        return pc_fail(PC_ERR_OTHER, "this needs mpiexec's help, and it cannot be started: %s",
                       pc_failure());
    /* The lifeline in the note stays open. */
    pc_self.launch = note.key;
    prctl(PR_SET_PTRACER, (unsigned long)note.launcher, 0, 0, 0);
    return 0;
}
