#include "launcher/start.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/link.h"
#include "launcher/events.h"
#include "launcher/output.h"
#include "launcher/program.h"
#include "launcher/status.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { OWN_VARIABLES = 6, LONGEST_OWN = 48 };

sigset_t inherited_mask;

/* What stays the same for the ranks of one program, and what changes. */
struct start {
    const struct plan *plan;
    const struct pc_program *program;
    uint64_t key;
    int serial;
    char *file;
    char *folder, *pwd; /* NULL if the ranks stay in ours */
    char **environment;
    int own_count;
    char own[OWN_VARIABLES][LONGEST_OWN]; /* the environment's first entries */
    int streams[3];                       /* -1 for mpiexec's own */
    bool bound;
    struct cpus cpus;
};

static bool same_name(const char *a, const char *b)
{
    return strncmp(a, b, strcspn(a, "=") + 1) == 0;
}

static void add_own(struct start *start, const char *name, int value)
{
    snprintf(start->own[start->own_count++], LONGEST_OWN, "%s=%d", name, value);
}

/* Every rank of a program gets the same names. A rank of another launcher has no key. */
static void set_own_variables(struct start *start, struct position position)
{
    start->own_count = 0;
    if (start->key)
        snprintf(start->own[start->own_count++], LONGEST_OWN, PC_JOB_VARIABLE "=%016llx:%d",
                 (unsigned long long)start->key, position.rank);
    else
        add_own(start, PC_APPNUM_VARIABLE, position.appnum);
    add_own(start, "PMI_RANK", position.rank);
    add_own(start, "PMI_SIZE", start->plan->order.size);
    add_own(start, "MPI_LOCALRANKID", position.local_rank);
    if (position.local_size)
        add_own(start, "MPI_LOCALNRANKS", position.local_size);
    if (start->plan->order.count > 1)
        add_own(start, PC_MAXPROCS_VARIABLE, start->program->ranks);
}

/* Once the own variables have been set. */
static void make_environment(struct start *start)
{
    const struct pc_words *given = &start->program->environment;
    char **list = pc_alloc_array((size_t)given->count + OWN_VARIABLES + 1, sizeof *list);
    int count = 0;
    for (; count < start->own_count; count++)
        list[count] = start->own[count];
    for (int i = 0; i < given->count; i++) {
        bool wanted = true;
        for (int own = 0; wanted && own < start->own_count; own++)
            wanted = !same_name(list[own], given->items[i]);
        if (start->program->folder && same_name("PWD=", given->items[i]))
            list[count++] = start->pwd;
        else if (wanted)
            list[count++] = given->items[i];
    }
    start->environment = list;
}

static bool find_folder(struct start *start)
{
    const struct pc_program *program = start->program;
    if (!(start->folder = program_folder(program)))
        return true;
    start->pwd = pc_format("PWD=%s", start->folder);
    char *inside = path_within(start->folder, ".");
    bool found =
        access(inside, X_OK) == 0 || pc_fail(false, "cannot run in the folder %.200s: %m.",
                                             program->folder ? program->folder : program->origin);
    free(inside);
    return found;
}

bool pattern_has(const char *pattern, char letter)
{
    for (const char *at = pattern; (at = strchr(at, '%')) && at[1]; at += 2)
        if (at[1] == letter)
            return true;
    return false;
}

/* %r is the rank, %g the launch, %h the host and %p the number of the host. */
static char *expand(const char *pattern, int rank, int serial)
{
    char *name;
    size_t length;
    FILE *text = open_memstream(&name, &length);
    if (!text)
        pc_die("out of memory");
    for (const char *at = pattern; *at; at++) {
        if (*at != '%' || !at[1] || !strchr("rgph%", at[1]))
            fputc(*at, text);
        else if (*++at == '%' || *at == 'h')
            fputs(*at == 'h' ? pc_this_host() : "%", text);
        else
            fprintf(text, "%d", *at == 'r' ? rank : *at == 'g' ? serial : 0);
    }
    fclose(text);
    return name;
}

/* Ranks may share a file, so only the first to have it empties it. */
static int open_file(const struct start *start, const char *pattern, int rank)
{
    char *name = expand(pattern, rank, start->serial);
    bool first =
        (!rank || pattern_has(pattern, 'r')) && (!start->serial || pattern_has(pattern, 'g'));
    int file = open(name, O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC | (first ? O_TRUNC : 0), 0666);
    if (file < 0)
        pc_describe_failure("cannot write to %.200s: %m.", name);
    free(name);
    return file;
}

/* Short of descriptors, a rank writes straight to mpiexec's own stream. */
static bool open_output(struct start *start, int rank, int target)
{
    const struct plan *plan = start->plan;
    const char *pattern = plan->file_patterns[target - 1];
    char label[40] = "";
    if (pattern)
        return (start->streams[target] = open_file(start, pattern, rank)) >= 0;
    if (target == STDERR_FILENO && output_is_merged() && plan->labels != LABEL_TAG &&
        !plan->file_patterns[0]) {
        start->streams[target] = start->streams[STDOUT_FILENO];
        return true;
    }
    if (plan->labels == LABEL_RANK)
        snprintf(label, sizeof label, "[%d] ", rank);
    if (plan->labels == LABEL_TAG)
        snprintf(label, sizeof label, "[%d,%d]<std%s>:", start->serial + 1, rank,
                 target == STDOUT_FILENO ? "out" : "err");
    start->streams[target] = output_open(target, label);
    return start->streams[target] >= 0 || !*label ||
           pc_fail(false,
                   "labelling the output of %d ranks takes more files than `ulimit -n` allows.",
                   plan->order.size);
}

/* Where /dev/null is missing, a pipe with no writer reads the same. */
static int empty_input(void)
{
    static int ends[2] = {-1, -1};
    if (ends[0] < 0 && (ends[0] = open("/dev/null", O_RDONLY | O_CLOEXEC)) < 0 &&
        pipe2(ends, O_CLOEXEC) == 0)
        close(ends[1]);
    return ends[0];
}

/* This may borrow the supervisor's memory, so it only makes system calls. Returns an errno. */
static int become_rank(const struct start *start)
{
    for (int i = 0; i < 3; i++)
        if (start->streams[i] >= 0 && dup2(start->streams[i], i) < 0)
            return errno;
    if (start->folder && chdir(start->folder) != 0)
        return errno;
    if (start->bound && sched_setaffinity(0, sizeof start->cpus, start->cpus.mask) != 0)
        return errno;
    descriptors_restore_limit();
    sigprocmask(SIG_SETMASK, &inherited_mask, NULL);
    execvpe(start->file, start->program->arguments.items, start->environment);
    return errno;
}

static int become_child_rank(const struct start *start, pid_t supervisor)
{
    prctl(PR_SET_PDEATHSIG, SIGKILL, 0, 0, 0);
    return getppid() == supervisor ? become_rank(start) : ESRCH;
}

static int cannot_run(const struct start *start, int error)
{
    return pc_fail(STATUS_CANNOT_RUN, "cannot run %.200s: %s.", start->program->arguments.items[0],
                   error == ENOENT ? "its interpreter is missing" : strerror(error));
}

static int run(const struct start *start, pid_t *started)
{
    static volatile int error;
    pid_t supervisor = getpid();
    error = 0;
    /* posix_spawn can set neither the death signal nor the affinity. */
    pid_t pid = vfork(); // NOLINT(clang-analyzer-security.insecureAPI.vfork)
    if (pid == 0) {
        error = become_child_rank(start, supervisor); // NOLINT(clang-analyzer-unix.Vfork)
        _exit(STATUS_CANNOT_RUN);
    }
    if (pid < 0)
        return pc_fail(1, "cannot start another process: %m. See `ulimit -u`.");
    if (!error) {
        *started = pid;
        return 0;
    }
    waitpid(pid, NULL, 0);
    return cannot_run(start, error);
}

static int start_rank(struct start *start, int rank, pid_t *pid)
{
    int *streams = start->streams;
    streams[0] = rank == start->plan->input_rank ? -1 : empty_input();
    streams[1] = streams[2] = -1;
    set_own_variables(start, (struct position){rank, 0, rank, start->plan->order.size});
    start->bound = placement_cpus(&start->plan->placement, rank, &start->cpus);
    int status = open_output(start, rank, 1) && open_output(start, rank, 2) ? run(start, pid) : 1;
    if (streams[1] >= 0)
        close(streams[1]);
    if (streams[2] >= 0 && streams[2] != streams[1])
        close(streams[2]);
    return status;
}

static int prepare(struct start *start, struct position position)
{
    if (!find_folder(start))
        return 1;
    if (!(start->file = program_file(start->program))) {
        int status = errno == ENOENT ? STATUS_NOT_FOUND : STATUS_CANNOT_RUN;
        return pc_fail(status, "cannot run %.200s: %m.", start->program->arguments.items[0]);
    }
    set_own_variables(start, position);
    make_environment(start);
    return 0;
}

int start_ranks(const struct plan *plan, uint64_t key, int serial, pid_t *pids)
{
    struct start *starts = pc_alloc_array((size_t)plan->order.count, sizeof *starts);
    int status = 0, rank = 0;
    for (int i = 0; !status && i < plan->order.count; i++) {
        starts[i] = (struct start){
            .plan = plan, .program = &plan->order.programs[i], .key = key, .serial = serial};
        status = prepare(&starts[i], (struct position){.local_size = plan->order.size});
    }
    for (int i = 0; i < plan->order.count; i++) {
        for (int left = plan->order.programs[i].ranks; !status && left; left--, rank++)
            status = start_rank(&starts[i], rank, &pids[rank]);
        free(starts[i].folder);
        free(starts[i].file);
        free(starts[i].pwd);
        free(starts[i].environment);
    }
    free(starts);
    return status;
}

int start_in_place(const struct plan *plan, struct position position)
{
    static struct start start;
    start =
        (struct start){.plan = plan,
                       .program = &plan->order.programs[position.appnum],
                       .streams = {position.rank == plan->input_rank ? -1 : empty_input(), -1, -1}};
    int status = prepare(&start, position);
    if (status)
        return status;
    for (int target = STDOUT_FILENO; target <= STDERR_FILENO; target++) {
        const char *pattern = plan->file_patterns[target - 1];
        if (pattern && (start.streams[target] = open_file(&start, pattern, position.rank)) < 0)
            return 1;
    }
    start.bound = placement_cpus(&plan->placement, position.local_rank, &start.cpus);
    sigprocmask(SIG_SETMASK, NULL, &inherited_mask);
    return cannot_run(&start, become_rank(&start));
}
