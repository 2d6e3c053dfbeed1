#include "launcher/supervisor.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"
#include "job/hosts.h"
#include "launcher/launch.h"
#include "launcher/output.h"
#include "launcher/profile.h"
#include "launcher/services.h"
#include "launcher/status.h"
#include "launcher/verdict.h"
#include "launcher/warden.h"
#include "launcher/watchdog.h"

#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/signalfd.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

#define SECONDS (1000 * MILLISECONDS)

/* For what a finished job leaves running, such as a filter that still has output to write. */
#define STRAGGLER_TIME (1000 * MILLISECONDS)

/* Sooner than this, a second SIGINT is the same one, sent to the process group too. */
#define ECHO_TIME (100 * MILLISECONDS)

static int64_t grace;
static bool has_children = true;
static bool is_managed; /* its first launch is */

static void reap(void)
{
    int status;
    pid_t child;
    while ((child = waitpid(-1, &status, WNOHANG)) > 0)
        launch_reaped(child, status);
    has_children = child == 0;
}

static void pass_on(int signal, bool seen)
{
    static int64_t first;
    bool ends = signal != SIGUSR1 && signal != SIGUSR2;
    if (!seen)
        launches_signal(signal, ends);
    if (!ends)
        return;
    if (!first)
        first = pc_nanoseconds();
    bool insists = signal == SIGINT && pc_nanoseconds() > first + ECHO_TIME;
    verdict_interrupt(signal, insists || pc_list_is_empty(&launches) ? 0 : grace);
}

/* Each host of a managed job speaks for its own ranks. */
static char *inquire(const char *headline)
{
    char *whole = is_managed ? pc_format("on host %s, %s", pc_this_host(), headline) : NULL;
    char *text = watchdog_inquire(whole ? whole : headline);
    free(whole);
    return text;
}

static void show_ranks(void)
{
    char *text = inquire("what the ranks are doing:");
    output_report(text);
    free(text);
}

static void signals_ready(struct watch *watch)
{
    struct signalfd_siginfo signal;
    if (read(watch->fd, &signal, sizeof signal) != sizeof signal)
        return;
    if (signal.ssi_signo == SIGCHLD)
        reap();
    else if ((int)signal.ssi_signo == SIGNAL_ORPHANED)
        verdict_interrupt(SIGKILL, 0);
    else if (signal.ssi_signo == SIGQUIT || (signal.ssi_int & ~RELAY_SEEN) == SIGQUIT)
        show_ranks();
    else
        pass_on(signal.ssi_int & ~RELAY_SEEN, signal.ssi_int & RELAY_SEEN);
}

static void start(void)
{
    static struct watch signals = {.ready = signals_ready};
    sigset_t set;
    sigemptyset(&set);
    sigaddset(&set, SIGCHLD);
    sigaddset(&set, SIGNAL_RELAY);
    sigaddset(&set, SIGNAL_ORPHANED);
    if (is_managed)
        sigaddset(&set, SIGQUIT);
    /* Under another name it survives `killall -9 mpiexec`, and clears up. */
    prctl(PR_SET_NAME, "parcell-job", 0, 0, 0);
    prctl(PR_SET_CHILD_SUBREAPER, 1, 0, 0, 0);
    /* Ranks inherit this. The terminal sends it to them too, and it only asks for a report. */
    signal(SIGQUIT, SIG_IGN);
    events_start();
    output_start();
    if ((signals.fd = signalfd(-1, &set, SFD_CLOEXEC | SFD_NONBLOCK)) < 0)
        pc_die("signalfd: %m.");
    watch_start(&signals, EPOLLIN);
}

/* Serves one event. False once the deadline has passed. */
static bool step(int64_t deadline)
{
    if (deadline != NEVER && pc_nanoseconds() >= deadline)
        return false;
    deadline = pc_min(deadline, profile_tick());
    events_wait(pc_min(deadline, pc_min(output_tick(), watchdog_tick())));
    return true;
}

/* waitid accepts only our own children, whatever namespace /proc shows, and their pids cannot be
 * reused before we reap them. Returns whether any was killed. */
static bool kill_children(void)
{
    DIR *processes = opendir("/proc");
    bool any = false;
    for (struct dirent *entry; processes && (entry = readdir(processes));) {
        pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);
        siginfo_t unused;
        if (pid > 0 && waitid(P_PID, (id_t)pid, &unused, WEXITED | WNOHANG | WNOWAIT) == 0 &&
            kill(pid, SIGKILL) == 0)
            any = true;
    }
    if (processes)
        closedir(processes);
    return any;
}

/* Each generation that dies leaves the next one to us. */
static void kill_descendants(void)
{
    launches_signal(SIGKILL, true);
    while (has_children && kill_children()) {
        waitpid(-1, NULL, 0);
        pid_t child;
        while ((child = waitpid(-1, NULL, WNOHANG)) > 0)
            continue;
        has_children = child == 0;
    }
}

static void time_out(int seconds)
{
    char *headline = pc_format("the job was still running at its timeout of %d s.", seconds);
    char *text = inquire(headline);
    if (is_managed) /* or this host would end the job while others still ask their ranks */
        sleep(1);
    verdict_end(STATUS_TIMED_OUT, text);
    free(text);
    free(headline);
}

static void await_ranks(int timeout_seconds)
{
    int64_t timeout = timeout_seconds ? pc_nanoseconds() + timeout_seconds * SECONDS : NEVER;
    while (!pc_list_is_empty(&launches) && step(pc_min(timeout, verdict_deadline())))
        continue;
    if (pc_list_is_empty(&launches))
        return;
    if (verdict_signal())
        verdict_end(STATUS_BY_SIGNAL + verdict_signal(), NULL);
    else if (verdict_deadline() == NEVER)
        time_out(timeout_seconds);
}

static void run_ranks(int timeout_seconds)
{
    await_ranks(timeout_seconds);
    if (has_children && pc_list_is_empty(&launches))
        reap();
    int64_t patience = pc_nanoseconds() + STRAGGLER_TIME;
    while (has_children && step(pc_min(patience, verdict_deadline())))
        continue;
    kill_descendants();
}

static int finish(void)
{
    output_close_streams();
    bool is_trace_whole = profile_finish();
    int status = verdict_deliver();
    if (!status && !is_trace_whole)
        status = 1;
    while (output_is_pending() && step(verdict_signal() ? verdict_deadline() : NEVER))
        continue;
    if (output_is_pending())
        return status ? status : STATUS_BY_SIGNAL + verdict_signal();
    if (output_error()) {
        pc_describe_failure("output was lost: %s.", strerror(output_error()));
        output_report(pc_failure());
        return status ? status : 1;
    }
    return status;
}

int supervise(const struct plan *plan, pid_t parent)
{
    prctl(PR_SET_PDEATHSIG, SIGNAL_ORPHANED, 0, 0, 0);
    if (getppid() != parent)
        return 1;
    grace = plan->grace_seconds * SECONDS;
    start();
    services_start(plan);
    launch_start(plan, NULL);
    run_ranks(plan->timeout_seconds);
    return finish();
}

/* A manager that ends a job signals the process group that we share with a rank. */
static bool manager_is_ending_job(void)
{
    sigset_t pending;
    sigpending(&pending);
    return sigismember(&pending, SIGTERM) || sigismember(&pending, SIGINT);
}

static int timeout_of_managed_job(void)
{
    const char *text = getenv(PC_TIMEOUT_VARIABLE);
    int seconds = 0;
    if (text && *text && !pc_parse_number(text, 0, INT_MAX, &seconds))
        pc_report(PC_TIMEOUT_VARIABLE " is ignored: %s", pc_failure());
    return seconds;
}

/* The report comes before the killing, since the manager's answer to that is to kill us. */
static int watch_managed_ranks(void)
{
    await_ranks(timeout_of_managed_job());
    if (verdict_deadline() == NEVER) {
        run_ranks(0);
        return finish();
    }
    while (step(verdict_deadline()))
        continue;
    int status = manager_is_ending_job() ? 1 : finish();
    warden_end_job(status);
    kill_descendants();
    return status;
}

/* Our copies would keep the process's sockets and pipes open after it has closed them. */
static void close_inherited(void)
{
    DIR *list = opendir("/proc/self/fd");
    for (struct dirent *entry; list && (entry = readdir(list));) {
        int fd = (int)strtol(entry->d_name, NULL, 10);
        if (fd > STDERR_FILENO && fd != dirfd(list))
            close(fd);
    }
    if (list)
        closedir(list);
}

int supervise_adopted(void)
{
    struct request *request = pc_alloc(sizeof *request);
    struct ucred peer;
    socklen_t size = sizeof peer;
    close_inherited();
    request->watch.fd = fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0);
    bool heard = getsockopt(STDIN_FILENO, SOL_SOCKET, SO_PEERCRED, &peer, &size) == 0 &&
                 pc_link_receive(STDIN_FILENO, &request->note) && request->note.file_count;
    is_managed = request->note.verb == PC_VERB_ADOPT_HOST;
    if (!heard || (!is_managed && request->note.verb != PC_VERB_ADOPT))
        pc_die(PC_ADOPT_FLAG " is for the library's own use.");
    request->peer = peer.pid;
    start();
    launch_adopt(request);
    if (is_managed)
        return watch_managed_ranks();
    run_ranks(0);
    return finish();
}
