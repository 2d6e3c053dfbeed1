/* mpiexec's command line. It takes Hydra's and Open MPI's spellings, with one dash or two. */
#include "launcher/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "launcher/layout.h"
#include "launcher/preload.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SECONDS = 1000000000 };

/* What the options say for all programs, or for one. */
struct scope {
    struct pc_words set; /* variables */
    bool inherit_none;
    struct pc_hosts hosts;
};

struct parser {
    struct plan *plan;
    struct pc_program *program; /* the one being read */
    char *const *next;
    struct scope global, local;
    int ranks_per_host;
    const char *option; /* the name of the one being read, without dashes */
    enum wish wish;
};

static bool take_value(struct parser *parser, const char **value)
{
    if (!*parser->next)
        return pc_fail(false, "a value is missing.");
    *value = *parser->next++;
    return true;
}

static bool replace(char **text, const char *value)
{
    free(*text);
    *text = pc_clone_string(value);
    return true;
}

static bool set_ranks(struct parser *parser, const char *value)
{
    int ranks;
    return pc_parse_number(value, 1, PC_MOST_RANKS, &ranks) &&
           pc_order_set_ranks(&parser->plan->order, parser->program, ranks);
}

static bool set_ranks_per_host(struct parser *parser, const char *value)
{
    return pc_parse_number(value, 1, PC_MOST_RANKS, &parser->ranks_per_host);
}

static bool set_folder(struct parser *parser, const char *value)
{
    return replace(&parser->program->folder, value);
}

static bool set_path(struct parser *parser, const char *value)
{
    return replace(&parser->program->path, value);
}

/* Takes "NAME=value", or "NAME" and the next word. */
static bool assign(struct parser *parser, struct scope *variables, const char *name)
{
    const char *value;
    if (!*name || *name == '=')
        return pc_fail(false, "\"%.64s\" does not start with a variable's name.", name);
    if (strchr(name, '='))
        pc_words_add(&variables->set, name);
    else if (take_value(parser, &value))
        pc_words_format(&variables->set, "%s=%s", name, value);
    else
        return false;
    return true;
}

static void pass_on(struct scope *variables, const char *name)
{
    const char *value = getenv(name);
    if (value)
        pc_words_format(&variables->set, "%s=%s", name, value);
}

static bool pass_only(struct scope *variables, const char *names)
{
    char *copy = pc_clone_string(names);
    for (char *rest = copy, *name; (name = strsep(&rest, ","));)
        pass_on(variables, name);
    free(copy);
    return variables->inherit_none = true;
}

static bool set_global(struct parser *parser, const char *value)
{
    return assign(parser, &parser->global, value);
}

static bool set_local(struct parser *parser, const char *value)
{
    return assign(parser, &parser->local, value);
}

static bool export(struct parser *parser, const char *value)
{
    struct scope *scope = parser->plan->order.count == 1 ? &parser->global : &parser->local;
    if (!*value || strchr(value, '='))
        return assign(parser, scope, value);
    pass_on(scope, value);
    return true;
}

static bool list_global(struct parser *parser, const char *value)
{
    return pass_only(&parser->global, value);
}

static bool list_local(struct parser *parser, const char *value)
{
    return pass_only(&parser->local, value);
}

static bool set_hosts(struct parser *parser, const char *value)
{
    return pc_hosts_in_list(&parser->local.hosts, value);
}

static bool set_host_file(struct parser *parser, const char *value)
{
    return pc_hosts_in_file(&parser->local.hosts, value);
}

static bool set_via(struct parser *parser, const char *value)
{
    return replace(&parser->plan->via, value);
}

static bool add_via_option(struct parser *parser, const char *value)
{
    pc_words_add(&parser->plan->via_options, value);
    return true;
}

static void repeat_option(struct parser *parser, struct pc_words *words, const char *dashes,
                          const char *value)
{
    pc_words_format(words, "%s%.*s", dashes, (int)strcspn(parser->option, "="), parser->option);
    pc_words_add(words, value);
}

static bool keep_for_hydra(struct parser *parser, const char *value)
{
    repeat_option(parser, &parser->plan->hydra_options, "-", value);
    return true;
}

static bool keep_for_prrte(struct parser *parser, const char *key)
{
    const char *value;
    if (!take_value(parser, &value))
        return false;
    repeat_option(parser, &parser->plan->prrte_options, "--", key);
    pc_words_add(&parser->plan->prrte_options, value);
    return true;
}

static bool set_binding(struct parser *parser, const char *value)
{
    return placement_bind_to(&parser->plan->placement, value);
}

static bool set_mapping(struct parser *parser, const char *value)
{
    return placement_map_by(&parser->plan->placement, value);
}

static bool set_output_files(struct parser *parser, const char *value)
{
    return replace(&parser->plan->file_patterns[0], value);
}

static bool set_error_files(struct parser *parser, const char *value)
{
    return replace(&parser->plan->file_patterns[1], value);
}

static bool set_input(struct parser *parser, const char *value)
{
    parser->plan->input_rank = INPUT_TO_NONE;
    return strcmp(value, "none") == 0 ||
           pc_parse_number(value, 0, PC_MOST_RANKS - 1, &parser->plan->input_rank);
}

static bool set_grace(struct parser *parser, const char *value)
{
    return pc_parse_number(value, 0, MOST_SECONDS, &parser->plan->grace_seconds);
}

static bool set_timeout(struct parser *parser, const char *value)
{
    return pc_parse_number(value, 0, MOST_SECONDS, &parser->plan->timeout_seconds);
}

static bool set_swap(struct parser *parser, const char *value)
{
    pc_words_format(&parser->global.set, PRELOAD_VARIABLE "=%s", value);
    return true;
}

static bool set_check(struct parser *parser, const char *value)
{
    (void)value;
    pc_words_add(&parser->global.set, "PARCELL_CHECK=1");
    return true;
}

static bool set_profile(struct parser *parser, const char *value)
{
    (void)value;
    return parser->plan->profile = true;
}

static bool set_trace(struct parser *parser, const char *value)
{
    if (!*value || *value == '-')
        return pc_fail(false, "a file's name must follow, as in `--trace run.json`.");
    return replace(&parser->plan->trace_path, value);
}

static bool set_errhandler(struct parser *parser, const char *value)
{
    pc_words_format(&parser->global.set, PC_ERRHANDLER_VARIABLE "=%s", value);
    return pc_check_errhandler_name(value);
}

static bool set_memory_kinds(struct parser *parser, const char *value)
{
    pc_words_format(&parser->global.set, PC_MEMORY_KINDS_VARIABLE "=%s", value);
    return true;
}

static bool ignore_pair(struct parser *parser, const char *value)
{
    return take_value(parser, &value);
}

static bool ignore(struct parser *parser, const char *value)
{
    (void)parser, (void)value;
    return true;
}

static bool label_by_rank(struct parser *parser, const char *value)
{
    (void)value;
    parser->plan->labels = LABEL_RANK;
    return true;
}

static bool label_by_tag(struct parser *parser, const char *value)
{
    (void)value;
    parser->plan->labels = LABEL_TAG;
    return true;
}

static bool want_help(struct parser *parser, const char *value)
{
    (void)value;
    parser->wish = WISH_HELP;
    return true;
}

static bool want_version(struct parser *parser, const char *value)
{
    (void)value;
    parser->wish = WISH_VERSION;
    return true;
}

static const struct option {
    const char *names; /* with a space after each */
    const char *value; /* what follows it, or NULL */
    bool (*apply)(struct parser *parser, const char *value);
    const char *help;
} options[] = {
    {"-n -np -c ", "N", set_ranks, "Start N ranks of this program; 1 by default."},
    {"-ppn -N -npernode -perhost ", "N", set_ranks_per_host, "Ranks on each host."},
    {"-wdir -wd ", "FOLDER", set_folder, "Run this program in FOLDER."},
    {"-path ", "FOLDERS", set_path, "Look for this program there, before PATH."},
    {"-genv ", "NAME VALUE", set_global, "Set a variable for all programs."},
    {"-env ", "NAME VALUE", set_local, "Set a variable for this program."},
    {"-x ", "NAME[=VALUE]", export, "Set or pass on a variable."},
    {"-genvlist ", "NAME,...", list_global, "Pass on only these variables."},
    {"-envlist ", "NAME,...", list_local, "The same, for this program."},
    {"-genvnone ", NULL, list_global, "Pass on no variables."},
    {"-envnone ", NULL, list_local, "The same, for this program."},
    {"-l -prepend-rank ", NULL, label_by_rank, "Start each line of output with [RANK]."},
    {"--tag-output ", NULL, label_by_tag, "Start each line with [JOB,RANK]<stdout>:."},
    {"-outfile-pattern ", "FILE", set_output_files, "Send output to FILE; %r is the rank."},
    {"-errfile-pattern ", "FILE", set_error_files, "The same for standard error."},
    {"--stdin ", "RANK|none", set_input, "Who gets the input; rank 0 by default."},
    {"--bind-to ", "PLACE", set_binding,
     "none (the default), hwthread, core, l3cache, numa or socket."},
    {"--map-by ", "PLACE[:PE=N]", set_mapping, "Deal bound ranks out over these, N cores each."},
    {"-host -hosts -H ", "HOST[:N],...", set_hosts, "Run there; see docs/clusters.md."},
    {"-f --hostfile -machinefile ", "FILE", set_host_file, "The same, one to a line."},
    {"--via ", "LAUNCHER", set_via, "Hand the job to srun, mpiexec.hydra or prterun."},
    {"--via-arg ", "WORD", add_via_option, "Give that launcher one more argument."},
    {"--grace ", "SECONDS", set_grace, "From a signal to end until SIGKILL; 5 by default."},
    {"--timeout ", "SECONDS", set_timeout, "End the job then. MPIEXEC_TIMEOUT does the same."},
    {"--check ", NULL, set_check, "Check the program for mistakes; see docs/checking.md."},
    {"--profile ", NULL, set_profile, "Show where the time went, and who waited for whom."},
    {"--trace ", "FILE", set_trace, "Write a timeline that Perfetto opens."},
    {"--swap ", "auto|on|off", set_swap, "Give Parcell to programs built for MPICH."},
    {"-initial-errhandler ", "NAME", set_errhandler, "Such as mpi_errors_return."},
    {"-memory-alloc-kinds ", "KINDS", set_memory_kinds, "The kinds of memory that buffers are in."},
    {"-genvall -envall --oversubscribe --allow-run-as-root -q --quiet ", NULL, ignore,
     "Accepted; this is how it always is."},
    {"--mca --gmca ", "KEY VALUE", ignore_pair, "Accepted and ignored."},
    {"--prtemca --pmixmca ", "KEY VALUE", keep_for_prrte, "For prterun, if it gets the job."},
    {"-launcher -bootstrap -launcher-exec -iface ", "NAME", keep_for_hydra,
     "For mpiexec.hydra, likewise."},
    {"-h --help ", NULL, want_help, "Show this text."},
    {"-V --version -info ", NULL, want_version, "Show the version."},
};

void print_usage(void)
{
    enum { HELP_COLUMN = 36 };
    puts("usage: mpiexec [OPTION...] PROGRAM [ARGUMENT...] [: [OPTION...] PROGRAM ...]\n\n"
         "Runs an MPI job. Every option may have one dash or two.\n");
    for (const struct option *each = options; each < options + PC_COUNT_OF(options); each++) {
        int width = printf("  %s%s", each->names, each->value ? each->value : "");
        if (width >= HELP_COLUMN) {
            putchar('\n');
            width = 0;
        }
        printf("%*s%s\n", HELP_COLUMN - width, "", each->help);
    }
    puts("\n`parcell info` lists the settings, which are PARCELL_ variables.");
}

static const char *without_dashes(const char *word)
{
    return word + 1 + (word[1] == '-');
}

static const struct option *find_option(const char *name, size_t length)
{
    for (const struct option *each = options; each < options + PC_COUNT_OF(options); each++)
        for (const char *known = each->names; *known; known = strchr(known, ' ') + 1) {
            known = without_dashes(known);
            if (strcspn(known, " ") == length && strncmp(known, name, length) == 0)
                return each;
        }
    return NULL;
}

static bool read_option(struct parser *parser)
{
    const char *word = *parser->next++, *name = without_dashes(word);
    size_t length = strcspn(name, "=");
    const struct option *option = find_option(name, length);
    if (!option)
        return pc_fail(false, "unknown option %.64s. `mpiexec --help` lists the options.", word);
    parser->option = name;
    const char *value = name[length] ? name + length + 1 : "";
    if (name[length] && !option->value)
        return pc_fail(false, "%.64s: this option takes no value.", word);
    if ((option->value && !name[length] && !take_value(parser, &value)) ||
        !option->apply(parser, value))
        return pc_fail(false, "%.*s: %s", (int)((size_t)(name - word) + length), word,
                       pc_failure());
    return true;
}

static bool next_is(const struct parser *parser, const char *word)
{
    return *parser->next && strcmp(*parser->next, word) == 0;
}

static bool read_program(struct parser *parser)
{
    parser->program = pc_order_add(&parser->plan->order);
    while (*parser->next && **parser->next == '-' && !next_is(parser, "--"))
        if (!read_option(parser) || parser->wish != WISH_RUN)
            return false;
    parser->next += next_is(parser, "--");
    while (*parser->next && !next_is(parser, ":"))
        pc_words_add(&parser->program->arguments, *parser->next++);
    return parser->program->arguments.count ||
           pc_fail(false, "no program to run. Try `mpiexec -n 4 ./program`, or `mpiexec --help`.");
}

/* On one host, -ppn is the size of each program that has no -n. */
static int default_ranks(const struct parser *parser, const struct pc_hosts *hosts)
{
    const struct plan *plan = parser->plan;
    int per_host = parser->ranks_per_host;
    if (plan->order.count > 1)
        return per_host;
    per_host = per_host ? per_host : placement_ranks(&plan->placement, 0);
    return hosts->count ? layout_room(hosts, per_host) : per_host;
}

/* Global options may come after a program, so this waits until all are read. */
static bool complete(struct parser *parser, struct pc_program *program, const struct scope *local)
{
    if (!parser->global.inherit_none && !local->inherit_none)
        pc_program_inherit(program);
    for (int i = 0; i < parser->global.set.count; i++)
        pc_program_assign(program, parser->global.set.items[i]);
    for (int i = 0; i < local->set.count; i++)
        pc_program_assign(program, local->set.items[i]);
    int ranks = program->ranks ? program->ranks : default_ranks(parser, &local->hosts);
    return pc_order_set_ranks(&parser->plan->order, program, ranks ? ranks : 1);
}

/* A list of hosts serves the programs up to the next list; the first, also those before it. */
static bool lay_out(struct parser *parser, const struct scope *locals)
{
    struct plan *plan = parser->plan;
    const struct pc_hosts *hosts = NULL;
    int per_host = parser->ranks_per_host, ranks = 0;
    per_host = per_host ? per_host : placement_ranks(&plan->placement, 0);
    for (int i = 0; i < plan->order.count; i++) {
        if (hosts && locals[i].hosts.count) {
            layout_deal(&plan->layout, hosts, per_host, ranks);
            ranks = 0;
        }
        hosts = locals[i].hosts.count ? &locals[i].hosts : hosts;
        ranks += plan->order.programs[i].ranks;
    }
    if (hosts)
        layout_deal(&plan->layout, hosts, per_host, ranks);
    return hosts || !per_host || !plan->via ||
           pc_fail(false, "with --via, a number of ranks for each host needs a list of hosts.");
}

static bool read_programs(struct parser *parser)
{
    struct pc_order *order = &parser->plan->order;
    struct scope *locals = NULL;
    bool good;
    do {
        parser->local = (struct scope){0};
        good = read_program(parser);
        locals = pc_resize(locals, (size_t)order->count, sizeof *locals);
        locals[order->count - 1] = parser->local;
    } while (good && *parser->next++);
    for (int i = 0; i < order->count; i++)
        good = good && complete(parser, &order->programs[i], &locals[i]);
    good = good && lay_out(parser, locals);
    for (int i = 0; i < order->count; i++) {
        pc_words_free(&locals[i].set);
        pc_hosts_free(&locals[i].hosts);
    }
    free(locals);
    pc_words_free(&parser->global.set);
    return good;
}

enum wish plan_from_command_line(struct plan *plan, char *const *words)
{
    *plan = (struct plan){.grace_seconds = DEFAULT_GRACE_SECONDS};
    struct parser parser = {.plan = plan, .next = words};
    const char *timeout = getenv("MPIEXEC_TIMEOUT"), *via = getenv(VIA_VARIABLE);
    if (via && *via)
        set_via(&parser, via);
    /* To Hydra, a negative one is none. */
    if (timeout && *timeout && *timeout != '-' && !set_timeout(&parser, timeout))
        return pc_fail(WISH_UNCLEAR, "MPIEXEC_TIMEOUT: %s", pc_failure());
    if (!read_programs(&parser))
        return parser.wish == WISH_RUN ? WISH_UNCLEAR : parser.wish;
    if (plan->input_rank >= plan->order.size)
        return pc_fail(WISH_UNCLEAR, "--stdin: the job has no rank %d.", plan->input_rank);
    return WISH_RUN;
}

void plan_free(struct plan *plan)
{
    pc_order_free(&plan->order);
    free(plan->file_patterns[0]);
    free(plan->file_patterns[1]);
    free(plan->trace_path);
    pc_hosts_free(&plan->layout);
    free(plan->via);
    pc_words_free(&plan->via_options);
    pc_words_free(&plan->hydra_options);
    pc_words_free(&plan->prrte_options);
}
