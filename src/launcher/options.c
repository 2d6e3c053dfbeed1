#include "launcher/options.h"

#include "base/error.h"
#include "base/memory.h"
#include "launcher/preload.h"

#include <stdio.h>
#include <string.h>

enum { MOST_SECONDS = 1000000000 };

static bool take_value(struct parser *parser, const char **value)
{
    if (!*parser->next)
        return pc_fail(false, "a value is missing.");
    *value = *parser->next++;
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
    pc_replace_text(&parser->program->folder, value);
    return true;
}

static bool set_path(struct parser *parser, const char *value)
{
    pc_replace_text(&parser->program->path, value);
    return true;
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
    pc_replace_text(&parser->plan->via, value);
    return true;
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
    pc_replace_text(&parser->plan->file_patterns[0], value);
    return true;
}

static bool set_error_files(struct parser *parser, const char *value)
{
    pc_replace_text(&parser->plan->file_patterns[1], value);
    return true;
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
    pc_replace_text(&parser->plan->trace_path, value);
    return true;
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

void options_print_usage(void)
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

bool options_read_next(struct parser *parser)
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

bool options_read_variables(struct parser *parser)
{
    const char *timeout = getenv("MPIEXEC_TIMEOUT"), *via = getenv(VIA_VARIABLE);
    if (via && *via)
        set_via(parser, via);
    /* To Hydra, a negative one is none. */
    return !timeout || !*timeout || *timeout == '-' || set_timeout(parser, timeout) ||
           pc_fail(false, "MPIEXEC_TIMEOUT: %s", pc_failure());
}
