#include "base/settings.h"

#include "base/error.h"
#include "base/memory.h"

#include <ctype.h>
#include <errno.h>
#include <stdio.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

#define PREFIX "PARCELL_"

/* mpiexec's own variables, which are no settings. */
#define LAUNCHER_PREFIX PREFIX "JOB"

enum { LONGEST_NAME = 63, KIB = 1024, MIB = KIB * KIB, GIB = KIB * MIB };

struct pc_setting pc_settings[PC_SETTING_COUNT] = {
    [PC_SETTING_SPIN_MICROSECONDS] = {.name = "spin_microseconds",
                                      .summary = "How long a waiting rank polls before it sleeps.",
                                      .form = PC_FORM_NUMBER,
                                      .most = 1000000000,
                                      .value = 5000},
    [PC_SETTING_SINGLE_COPY] =
        {.name = "single_copy",
         .summary = "Whether long messages go between ranks in one copy: where that proves "
                    "faster, wherever it is allowed, or never.",
         .form = PC_FORM_CHOICE,
         .choices = (const char *const[]){"auto", "on", "off", NULL}},
    [PC_SETTING_EAGER_LIMIT] =
        {.name = "eager_limit",
         .summary = "The longest message that is sent without waiting for its receive.",
         .form = PC_FORM_BYTES,
         .least = (int64_t)8 * KIB,
         .most = GIB,
         .value = (int64_t)64 * KIB},
    [PC_SETTING_COLLECTIVE_ALGORITHM] =
        {.name = "collective_algorithm",
         .summary = "Whether collectives choose their algorithm by size, or always take the one "
                    "for short or for long messages. It must be the same on all ranks.",
         .form = PC_FORM_CHOICE,
         .choices = (const char *const[]){"auto", "short", "long", NULL}},
    [PC_SETTING_SUBFILES] = {.name = "subfiles",
                             .summary = "How many subfiles a new file is striped over; 0 makes a "
                                        "plain file.",
                             .form = PC_FORM_NUMBER,
                             .most = 4096},
    [PC_SETTING_STRIPE_SIZE] = {.name = "stripe_size",
                                .summary = "The bytes in one stripe of a new subfiled file.",
                                .form = PC_FORM_BYTES,
                                .least = 1,
                                .most = (int64_t)1024 * GIB,
                                .value = (int64_t)32 * MIB},
    [PC_SETTING_CONCENTRATORS] = {.name = "concentrators",
                                  .summary = "How many ranks on each host serve a file's reads "
                                             "and writes; 0 lets the library choose.",
                                  .form = PC_FORM_NUMBER,
                                  .most = 4096},
    [PC_SETTING_SUBFILE_DIR] = {.name = "subfile_dir",
                                .summary = "The folder for a new file's subfiles, if not the "
                                           "file's own.",
                                .form = PC_FORM_TEXT,
                                .text = ""},
    [PC_SETTING_SWAP] = {.name = "swap",
                         .summary = "Whether mpiexec gives Parcell to programs built for another "
                                    "MPI; on also preloads it.",
                         .form = PC_FORM_CHOICE,
                         .choices = (const char *const[]){"auto", "on", "off", NULL}},
    [PC_SETTING_CHECK] = {.name = "check",
                          .summary = "1 checks the program for mistakes, as mpiexec --check does. "
                                     "It must be the same on all ranks.",
                          .form = PC_FORM_NUMBER,
                          .most = 1},
    [PC_SETTING_CHECK_BUFFERING] = {.name = "check_buffering",
                                    .summary = "While checking, 1 makes each standard send wait "
                                               "for its receive, and 0 leaves sends buffered.",
                                    .form = PC_FORM_NUMBER,
                                    .most = 1,
                                    .value = 1},
    [PC_SETTING_TRANSPORT] = {.name = "transport",
                              .summary = "Whether libfabric carries only what goes between hosts, "
                                         "or everything. It must be the same on all ranks.",
                              .form = PC_FORM_CHOICE,
                              .choices = (const char *const[]){"auto", "net", NULL}},
    [PC_SETTING_NET_TIMEOUT] = {.name = "net_timeout",
                                .summary = "The seconds that a rank may stay silent on the network "
                                           "before the job is ended; 0 waits for ever.",
                                .form = PC_FORM_NUMBER,
                                .most = 1000000,
                                .value = 20},
    [PC_SETTING_PRETEND_HOSTS] = {.name = "pretend_hosts",
                                  .summary = "Treats the ranks of one host as if they were spread, "
                                             "in blocks, over this many hosts.",
                                  .form = PC_FORM_NUMBER,
                                  .most = 1000000},
};

static bool parse_choice(const struct pc_setting *setting, const char *text, int64_t *value)
{
    char list[128] = "";
    for (int i = 0; setting->choices[i]; i++) {
        if (strcasecmp(text, setting->choices[i]) == 0) {
            *value = i;
            return true;
        }
        size_t used = strlen(list);
        snprintf(list + used, sizeof list - used, "%s%s", i ? ", " : "", setting->choices[i]);
    }
    return pc_fail(false, "\"%.64s\" is not one of: %s.", text, list);
}

/* 1 for "", 1024 for "K", "KB" or "KiB", and so on; 0 for anything else. */
static int64_t unit_of(const char *suffix)
{
    static const char units[] = "KMGT";
    const char *unit = *suffix ? strchr(units, toupper((unsigned char)*suffix)) : NULL;
    const char *rest = unit ? suffix + 1 : suffix;
    if (*rest && strcasecmp(rest, "B") != 0 && !(unit && strcasecmp(rest, "iB") == 0))
        return 0;
    return unit ? (int64_t)1 << 10 * (unit - units + 1) : 1;
}

static bool parse_number(const struct pc_setting *setting, const char *text, int64_t *value)
{
    bool in_bytes = setting->form == PC_FORM_BYTES;
    char *end;
    errno = 0;
    int64_t number = strtoll(text, &end, 10);
    int64_t unit = in_bytes ? unit_of(end + strspn(end, " ")) : !*end;
    if (errno || end == text || !unit || __builtin_mul_overflow(number, unit, &number) ||
        number < setting->least || number > setting->most)
        return pc_fail(false, "\"%.64s\" is not a %s from %lld to %lld.", text,
                       in_bytes ? "size in bytes, such as 64K," : "whole number",
                       (long long)setting->least, (long long)setting->most);
    *value = number;
    return true;
}

bool pc_setting_parse(enum pc_setting_id id, const char *text, int64_t *value)
{
    const struct pc_setting *setting = &pc_settings[id];
    char *word = pc_clone_string(text + strspn(text, " \t"));
    for (size_t end = strlen(word); end && isspace((unsigned char)word[end - 1]); end--)
        word[end - 1] = '\0';
    bool parsed = setting->form == PC_FORM_CHOICE ? parse_choice(setting, word, value)
                                                  : parse_number(setting, word, value);
    free(word);
    return parsed;
}

/* Levenshtein's, ignoring case. `known` is at most LONGEST_NAME long. */
static int64_t edit_distance(const char *given, const char *known)
{
    int64_t row[LONGEST_NAME + 1], width = (int64_t)strlen(known);
    for (int64_t j = 0; j <= LONGEST_NAME; j++)
        row[j] = j;
    for (; *given; given++) {
        int64_t diagonal = row[0]++;
        for (int64_t j = 1; j <= width; j++) {
            int64_t replaced = diagonal + (tolower((unsigned char)*given) != known[j - 1]);
            diagonal = row[j];
            row[j] = pc_min(replaced, pc_min(row[j], row[j - 1]) + 1);
        }
    }
    return row[width];
}

static enum pc_setting_id nearest_to(const char *name)
{
    enum pc_setting_id best = 0;
    for (enum pc_setting_id id = 1; id < PC_SETTING_COUNT; id++)
        if (edit_distance(name, pc_settings[id].name) < edit_distance(name, pc_settings[best].name))
            best = id;
    return best;
}

void pc_setting_variable(enum pc_setting_id id, char variable[PC_SETTING_VARIABLE])
{
    snprintf(variable, PC_SETTING_VARIABLE, PREFIX "%s", pc_settings[id].name);
    for (char *letter = variable; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
}

static bool load_one(const char *assignment, bool warn)
{
    char given[PC_SETTING_VARIABLE], nearest[PC_SETTING_VARIABLE];
    size_t length = strcspn(assignment, "=");
    const char *text = assignment[length] ? assignment + length + 1 : "";
    snprintf(given, sizeof given, "%.*s", (int)pc_min((int64_t)length, LONGEST_NAME), assignment);
    enum pc_setting_id id = nearest_to(given + strlen(PREFIX));
    pc_setting_variable(id, nearest);
    if (strcmp(given, nearest) != 0) {
        if (warn)
            pc_report("%s is not a setting, and is ignored. The nearest is %s.", given, nearest);
    } else if (pc_settings[id].form == PC_FORM_TEXT) {
        pc_settings[id].text = pc_clone_string(text);
    } else if (*text && !pc_setting_parse(id, text, &pc_settings[id].value)) {
        return pc_fail(false, "%s: %s", given, pc_failure());
    }
    return true;
}

bool pc_settings_load(bool warn)
{
    static bool loaded;
    for (char **each = environ; !loaded && each && *each; each++)
        if (strncmp(*each, PREFIX, strlen(PREFIX)) == 0 &&
            strncmp(*each, LAUNCHER_PREFIX, strlen(LAUNCHER_PREFIX)) != 0 && !load_one(*each, warn))
            return false;
    loaded = true;
    return true;
}
