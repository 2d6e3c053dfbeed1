#include "launcher/handover.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/cores.h"
#include "job/link.h"
#include "launcher/courier.h"
#include "launcher/start.h"
#include "launcher/status.h"

#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

/* After the timeout: for the hosts to report on their ranks, and then for the launcher to end. */
enum { REPORT_SECONDS = 5, ENDING_SECONDS = 5 };

struct launcher {
    const char *name;
    bool passes_variables;
    const char *ranks_separator; /* in a host file; with none, each rank has a line */

    /* `hosts` is the name of that file, or NULL. */
    void (*add_options)(struct pc_words *command, const struct plan *plan, const char *hosts);
};

static void add_srun_options(struct pc_words *command, const struct plan *plan, const char *hosts)
{
    pc_words_extend(command, (char *[]){"--mpi=pmi2", "--export=ALL", "--kill-on-bad-exit", NULL});
    if (hosts) {
        pc_words_add(command, "--distribution=arbitrary");
        pc_words_format(command, "--nodelist=%s", hosts);
    }
    if (plan->input_rank == INPUT_TO_NONE)
        pc_words_add(command, "--input=none");
    else
        pc_words_format(command, "--input=%d", plan->input_rank);
    if (plan->placement.bind_to || plan->placement.width)
        pc_words_add(command, "--cpu-bind=none");
    if (plan->labels)
        pc_words_add(command, "--label");
}

static void add_hydra_options(struct pc_words *command, const struct plan *plan, const char *hosts)
{
    pc_words_add(command, "-genvall");
    if (hosts)
        pc_words_extend(command, (char *[]){"-f", (char *)hosts, NULL});
    if (plan->labels)
        pc_words_add(command, "-prepend-rank");
    pc_words_extend(command, plan->hydra_options.items);
}

static void add_prrte_options(struct pc_words *command, const struct plan *plan, const char *hosts)
{
    pc_words_extend(command, (char *[]){"--allow-run-as-root", "--bind-to", "none", "--map-by",
                                        hosts ? "seq:oversubscribe" : ":oversubscribe", NULL});
    if (hosts)
        pc_words_extend(command, (char *[]){"--hostfile", (char *)hosts, NULL});
    pc_words_add(command, "--stdin");
    if (plan->input_rank == INPUT_TO_NONE)
        pc_words_add(command, "none");
    else
        pc_words_format(command, "%d", plan->input_rank);
    if (plan->labels)
        pc_words_extend(command, (char *[]){"--output", "tag", NULL});
    pc_words_extend(command, (char *[]){"-x", COURIER_VARIABLE "*", NULL});
    pc_words_extend(command, plan->prrte_options.items);
}

enum { HYDRA, PRRTE, SRUN, LAUNCHERS };

static const struct launcher launchers[LAUNCHERS] = {
    [HYDRA] = {"mpiexec.hydra", true, ":", add_hydra_options},
    [PRRTE] = {"prterun", false, NULL, add_prrte_options},
    [SRUN] = {"srun", true, "*", add_srun_options},
};

static bool is_installed(const char *name)
{
    char *copy = pc_clone_string(getenv("PATH") ? getenv("PATH") : ""), *rest = copy;
    bool found = strchr(name, '/') && access(name, X_OK) == 0;
    for (char *folder; !found && !strchr(name, '/') && (folder = strsep(&rest, ":"));) {
        char *path = pc_format("%s/%s", *folder ? folder : ".", name);
        found = access(path, X_OK) == 0;
        free(path);
    }
    free(copy);
    return found;
}

static const struct launcher *named_launcher(const char *via)
{
    const char *name = strrchr(via, '/') ? strrchr(via, '/') + 1 : via;
    for (const struct launcher *each = launchers; each < launchers + LAUNCHERS; each++)
        if (strcmp(name, each->name) == 0)
            return is_installed(via) ? each : pc_fail(NULL, "--via: cannot find %.200s.", via);
    return pc_fail(NULL, "--via: \"%.64s\" is not one of: srun, mpiexec.hydra, prterun.", name);
}

/* Outside an allocation srun would wait in the queue, so there it comes last. */
static const struct launcher *choose_launcher(const struct plan *plan)
{
    if (plan->via)
        return named_launcher(plan->via);
    if (getenv("SLURM_JOB_ID") && is_installed(launchers[SRUN].name))
        return &launchers[SRUN];
    for (const struct launcher *each = launchers; each < launchers + LAUNCHERS; each++)
        if (is_installed(each->name))
            return each;
    return pc_fail(NULL,
                   "\"%.80s\" is not this host (%s). To start ranks there, one of these must be in "
                   "PATH: mpiexec.hydra (package mpich), prterun (package prrte, or Open MPI 5), "
                   "or Slurm's srun.",
                   pc_hosts_other(&plan->layout), pc_this_host());
}

static bool can_carry(const struct plan *plan, const struct launcher *launcher)
{
    const char *option = plan->profile                                  ? "--profile"
                         : plan->trace_path                             ? "--trace"
                         : plan->grace_seconds != DEFAULT_GRACE_SECONDS ? "--grace"
                                                                        : NULL;
    if (option)
        return pc_fail(false, "%s does not work in a job that is handed to %s.", option,
                       launcher->name);
    if (launcher == &launchers[HYDRA] && plan->input_rank > 0)
        return pc_fail(false, "--stdin: mpiexec.hydra gives input only to rank 0.");
    for (size_t i = 0; i < PC_COUNT_OF(plan->file_patterns); i++)
        if (plan->file_patterns[i] && !pattern_has(plan->file_patterns[i], 'r'))
            return pc_fail(false, "hosts cannot share the file \"%.80s\". Put %%r in its name.",
                           plan->file_patterns[i]);
    return true;
}

/* The name of a file in memory, which the launcher inherits; or NULL with pc_failure() set. */
static char *write_hosts(const struct pc_hosts *layout, const char *separator)
{
    int file = memfd_create("parcell-hosts", 0);
    bool good = file >= 0;
    for (const struct pc_host *host = layout->entries; host < layout->entries + layout->count;
         host++)
        if (separator)
            good = good && dprintf(file, "%s%s%d\n", host->name, separator, host->slots) > 0;
        else
            for (int i = 0; i < host->slots; i++)
                good = good && dprintf(file, "%s\n", host->name) > 0;
    return good ? pc_format("/proc/self/fd/%d", file)
                : pc_fail(NULL, "cannot make a list of hosts in memory: %m.");
}

static bool make_command(struct pc_words *command, const struct plan *plan,
                         const struct launcher *launcher)
{
    char *self = realpath("/proc/self/exe", NULL), *hosts = NULL;
    bool good = self || pc_fail(false, "cannot find this program: /proc/self/exe: %m.");
    if (good && plan->layout.count)
        good = (hosts = write_hosts(&plan->layout, launcher->ranks_separator));
    if (good) {
        pc_words_add(command, plan->via ? plan->via : launcher->name);
        launcher->add_options(command, plan, hosts);
        pc_words_extend(command, plan->via_options.items);
        pc_words_add(command, "-n");
        pc_words_format(command, "%d", plan->order.size);
        pc_words_extend(command, (char *[]){self, HANDOVER_FLAG, NULL});
    }
    free(self);
    free(hosts);
    return good;
}

static _Noreturn void become_launcher(char *const *command)
{
    execvp(command[0], command);
    fprintf(stderr, "mpiexec: cannot run %s: %m.\n", command[0]);
    _exit(STATUS_CANNOT_RUN);
}

/* The stages of a timeout: it passes, the launcher is asked to end, and it is killed. */
static void ring(pid_t launcher, int stage, int seconds)
{
    if (stage == 1)
        fprintf(stderr, "mpiexec: the job was still running at its timeout of %d s.\n", seconds);
    else
        kill(launcher, stage == 2 ? SIGTERM : SIGKILL);
    alarm(stage == 1 ? REPORT_SECONDS : ENDING_SECONDS);
}

static int await_launcher(pid_t launcher, const sigset_t *awaited, int seconds)
{
    int stage = 0, status;
    alarm((unsigned)seconds);
    while (waitpid(launcher, &status, WNOHANG) != launcher) {
        siginfo_t signal;
        if (sigwaitinfo(awaited, &signal) < 0 || signal.si_signo == SIGCHLD)
            continue;
        if (signal.si_signo == SIGALRM)
            ring(launcher, ++stage, seconds);
        else if (signal.si_signo == SIGQUIT) /* a launcher would end the job for it */
            fputs("mpiexec: for a report, send SIGQUIT to parcell-job on each host.\n", stderr);
        else if (signal.si_code != SI_KERNEL) /* the terminal's it has had already */
            kill(launcher, signal.si_signo);
    }
    return stage ? STATUS_TIMED_OUT : status_of(status);
}

static int run_with_timeout(char *const *command, int seconds)
{
    static const int signals[] = {SIGCHLD, SIGALRM, SIGINT,  SIGTERM,
                                  SIGHUP,  SIGQUIT, SIGUSR1, SIGUSR2};
    sigset_t awaited, before;
    sigemptyset(&awaited);
    for (size_t i = 0; i < PC_COUNT_OF(signals); i++)
        sigaddset(&awaited, signals[i]);
    signal(SIGCHLD, SIG_DFL);
    sigprocmask(SIG_BLOCK, &awaited, &before);
    pid_t launcher = fork();
    if (launcher < 0)
        return pc_fail(-1, "cannot start a process: %m. See `ulimit -u`.");
    if (launcher > 0)
        return await_launcher(launcher, &awaited, seconds);
    prctl(PR_SET_PDEATHSIG, SIGTERM, 0, 0, 0);
    sigprocmask(SIG_SETMASK, &before, NULL);
    become_launcher(command);
}

bool handover_is_needed(const struct plan *plan)
{
    return plan->via || pc_hosts_other(&plan->layout);
}

int handover(struct plan *plan)
{
    static struct pc_words command;
    const struct launcher *launcher = choose_launcher(plan);
    if (!launcher || !can_carry(plan, launcher) || !make_command(&command, plan, launcher))
        return -1;
    courier_pack(plan, launcher->passes_variables);
    /* Hydra would obey the first, and allow no report. The rest tie us to a job around this one. */
    static const char *const withheld[] = {"MPIEXEC_TIMEOUT", "PMI_PORT", "PMI_FD", "PMI_ID"};
    for (size_t i = 0; i < PC_COUNT_OF(withheld); i++)
        unsetenv(withheld[i]);
    if (plan->timeout_seconds)
        return run_with_timeout(command.items, plan->timeout_seconds);
    become_launcher(command.items);
}

void handover_suggest(const struct plan *plan)
{
    long nodes = pc_variable_number("SLURM_JOB_NUM_NODES", 0);
    if (nodes > 1 && !plan->layout.count && !getenv("SLURM_STEP_NUM_TASKS") &&
        !getenv(PC_JOB_VARIABLE) && plan->order.size > pc_usable_cores())
        fprintf(stderr,
                "mpiexec: all %d ranks start on this host, which has %d cores for them. To use "
                "the %ld nodes of the Slurm allocation, add `--via srun`.\n",
                plan->order.size, pc_usable_cores(), nodes);
}
