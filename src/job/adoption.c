#include "job/adoption.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/job.h"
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

/* Another MPI's mpiexec has no `parcell` beside it. */
static char *mpiexec_in(const char *folder, int length, const char *below)
{
    char *tool = pc_format("%.*s%s/parcell", length, folder, below);
    bool is_ours = *folder == '/' && access(tool, X_OK) == 0;
    free(tool);
    return is_ours ? pc_format("%.*s%s/mpiexec", length, folder, below) : NULL;
}

/* The one that came with this library; or, where that is linked into the program, PATH's. */
static char *find_mpiexec(void)
{
    Dl_info library;
    char *path = dladdr(&pc_self, &library) ? realpath(library.dli_fname, NULL) : NULL;
    char *found = path ? mpiexec_in(path, (int)(strrchr(path, '/') - path), "/../bin") : NULL;
    free(path);
    for (const char *at = getenv("PATH"); !found && at && *at; at += strspn(at, ":")) {
        found = mpiexec_in(at, (int)strcspn(at, ":"), "");
        at += strcspn(at, ":");
    }
    return found || pc_manager ? found : pc_clone_string("mpiexec");
}

static bool start_mpiexec(int link)
{
    char *arguments[] = {find_mpiexec(), PC_ADOPT_FLAG, NULL};
    if (!arguments[0])
        return pc_fail(false, "it is neither beside the library nor in PATH.");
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

static struct pc_note with_channel(struct pc_note note, const struct pc_manager_facts *facts)
{
    note.rank = facts->rank;
    if (facts->channel >= 0)
        note.files[note.file_count++] = facts->channel;
    return note;
}

/* The lifeline in each answer stays open. */
uint64_t pc_adopt_host(const struct pc_segment *segment, const struct pc_manager_facts *facts)
{
    struct pc_note note = with_channel(
        (struct pc_note){.verb = PC_VERB_ADOPT_HOST, .file_count = 1, .files = {segment->fd}},
        facts);
    return be_adopted(&note) ? note.key : 0;
}

uint64_t pc_adopt_follow(uint64_t launch, const struct pc_manager_facts *facts)
{
    struct pc_note note = with_channel((struct pc_note){.verb = PC_VERB_ENROL}, facts);
    return launch && pc_link_ask(launch, &note) ? launch : 0;
}

int pc_job_need_launcher(void)
{
    if (pc_self.launch)
        return 0;
    if (pc_manager)
        return pc_fail(PC_ERR_OTHER,
                       "this needs the help of Parcell's mpiexec, which could not be started on "
                       "this host. It must lie beside the library, or in PATH.");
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
