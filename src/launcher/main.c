/* mpiexec: reads the command line, starts the supervisor, and relays signals to it. */
#include "base/error.h"
#include "base/settings.h"
#include "job/link.h"
#include "launcher/courier.h"
#include "launcher/handover.h"
#include "launcher/options.h"
#include "launcher/preload.h"
#include "launcher/profile.h"
#include "launcher/start.h"
#include "launcher/status.h"
#include "launcher/supervisor.h"

#include <errno.h>
#include <fcntl.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Otherwise our own descriptors would take their numbers, and be mistaken for them. */
static void open_standard_streams(void)
{
    struct pollfd streams[] = {{.fd = 0}, {.fd = 1}, {.fd = 2}};
    poll(streams, PC_COUNT_OF(streams), 0);
    for (size_t i = 0; i < PC_COUNT_OF(streams); i++)
        if ((streams[i].revents & POLLNVAL) && open("/dev/null", O_RDWR) < 0)
            pc_die("descriptor %zu is closed, and /dev/null cannot take its place: %m.", i);
}

/* Checks here, once, the settings that every rank would complain of. */
static bool check_settings(const struct plan *plan)
{
    static struct pc_words settings;
    for (int i = 0; i < plan->order.count; i++)
        for (char **entry = plan->order.programs[i].environment.items; entry && *entry; entry++) {
            bool wanted = pc_starts_with(*entry, "PARCELL_");
            for (int known = 0; wanted && known < settings.count; known++)
                wanted = strcmp(*entry, settings.items[known]) != 0;
            if (wanted)
                pc_words_add(&settings, *entry);
        }
    char **own = environ;
    environ = settings.items;
    bool good = pc_settings_load(true);
    environ = own;
    return good;
}

/* Returns the ones to wait for. Blocking the rest turns them into errors of `write`. */
static sigset_t block_signals(void)
{
    static const int awaited[] = {SIGCHLD, SIGINT, SIGTERM, SIGHUP, SIGQUIT, SIGUSR1, SIGUSR2};
    sigset_t set;
    sigemptyset(&set);
    for (size_t i = 0; i < PC_COUNT_OF(awaited); i++)
        sigaddset(&set, awaited[i]);
    sigset_t blocked = set;
    sigaddset(&blocked, SIGPIPE);
    sigaddset(&blocked, SIGXFSZ);
    sigaddset(&blocked, SIGNAL_RELAY);
    sigaddset(&blocked, SIGNAL_ORPHANED);
    sigprocmask(SIG_BLOCK, &blocked, &inherited_mask);
    signal(SIGCHLD, SIG_DFL);
    return set;
}

/* A terminal signals its whole foreground group, though a hangup may reach only us. A signal that
 * we were told to ignore, as by nohup, the ranks ignore too; but a shell says so of
 * SIGQUIT for every background job, which may still be asked for its report. */
static void relay(const siginfo_t *signal, pid_t supervisor)
{
    struct sigaction action;
    bool seen = signal->si_code == SI_KERNEL && signal->si_signo != SIGHUP;
    sigaction(signal->si_signo, NULL, &action);
    if (action.sa_handler != SIG_IGN || signal->si_signo == SIGQUIT)
        sigqueue(supervisor, SIGNAL_RELAY,
                 (union sigval){.sival_int = signal->si_signo | (seen ? RELAY_SEEN : 0)});
}

static int await(pid_t supervisor, const sigset_t *awaited)
{
    for (;;) {
        siginfo_t signal;
        int status;
        if (sigwaitinfo(awaited, &signal) < 0)
            continue;
        if (signal.si_signo != SIGCHLD)
            relay(&signal, supervisor);
        else if (waitpid(supervisor, &status, WNOHANG) == supervisor)
            return status_of(status);
    }
}

static int refuse(void)
{
    fprintf(stderr, "mpiexec: %s\n", pc_failure());
    return STATUS_USAGE;
}

/* A failure leaves this process half turned into the program, so it runs no exit handlers. */
static _Noreturn void become_rank(void)
{
    int status = courier_become_rank();
    fprintf(stderr, "mpiexec: on host %s: %s\n", pc_this_host(), pc_failure());
    _exit(status);
}

/* With no plan, the supervisor adopts our parent, which is left with no child to wait for. */
static int run(const struct plan *plan)
{
    if (plan && !profile_start(plan))
        return refuse();
    sigset_t awaited = block_signals();
    pid_t self = getpid(), supervisor = fork();
    if (supervisor < 0)
        pc_die("cannot start a process: %m. See `ulimit -u`.");
    if (supervisor == 0)
        return plan ? supervise(plan, self) : supervise_adopted();
    return plan ? await(supervisor, &awaited) : 0;
}

int main(int argc, char **argv)
{
    static struct plan plan;
    open_standard_streams();
    if (argc == 2 && strcmp(argv[1], HANDOVER_FLAG) == 0)
        become_rank();
    if (argc == 2 && strcmp(argv[1], PC_ADOPT_FLAG) == 0)
        return run(NULL);
    enum wish wish = plan_from_command_line(&plan, argv + (argc > 0));
    if (wish == WISH_HELP) {
        options_print_usage();
        return 0;
    }
    if (wish == WISH_VERSION) {
        puts("mpiexec (Parcell) " PARCELL_VERSION);
        return 0;
    }
    if (wish == WISH_UNCLEAR || !check_settings(&plan))
        return refuse();
    if (handover_is_needed(&plan)) {
        int status = handover(&plan);
        return status < 0 ? refuse() : status;
    }
    handover_suggest(&plan);
    preload_order(&plan.order);
    return run(&plan);
}
