#include "launcher/courier.h"

#include "base/error.h"
#include "base/memory.h"
#include "job/foreign.h"
#include "launcher/layout.h"
#include "launcher/preload.h"
#include "launcher/start.h"

#include <stdio.h>
#include <string.h>
#include <unistd.h>

enum { PIECE = 2000, NAME_ROOM = 40 };

/* The parcel is this, four texts (the version, the two file patterns, the layout) and the order.
 * There, a variable with no "=" is one to unset. */
struct label {
    int input_rank, timeout_seconds;
    struct placement placement;
};

static char *name_in(const char *assignment)
{
    return pc_format("%.*s", (int)strcspn(assignment, "="), assignment);
}

static bool is_inherited(const char *assignment)
{
    char *name = name_in(assignment);
    const char *value = getenv(name);
    free(name);
    return value && strchr(assignment, '=') && strcmp(value, strchr(assignment, '=') + 1) == 0;
}

static void unset_if_absent(struct pc_words *changes, const struct pc_program *program,
                            const char *assignment)
{
    char *name = name_in(assignment);
    if (!pc_program_variable(program, name))
        pc_words_add(changes, name);
    free(name);
}

/* A launcher may put its own folders in the two paths, on some hosts. */
static void keep_only_changes(struct pc_program *program, bool launcher_passes_variables)
{
    struct pc_words changes = {0};
    for (char **entry = environ; *entry; entry++)
        if (!pc_is_foreign_variable(*entry) && !pc_starts_with(*entry, "SLURM_"))
            unset_if_absent(&changes, program, *entry);
    unset_if_absent(&changes, program, "LD_LIBRARY_PATH");
    for (char **entry = program->environment.items; entry && *entry; entry++)
        if (!launcher_passes_variables || !is_inherited(*entry))
            pc_words_add(&changes, *entry);
    pc_words_add(&changes, VIA_VARIABLE); /* or a rank's own mpiexec would leave its host */
    pc_words_free(&program->environment);
    program->environment = changes;
}

static char *encode(const struct plan *plan, size_t *size)
{
    struct label label = {plan->input_rank, plan->timeout_seconds, plan->placement};
    char *bytes = NULL;
    size_t order_size;
    char *order = pc_order_encode(&plan->order, &order_size);
    FILE *out = open_memstream(&bytes, size);
    if (!out)
        pc_die("out of memory");
    fwrite(&label, sizeof label, 1, out);
    fwrite(PARCELL_VERSION, sizeof PARCELL_VERSION, 1, out);
    for (size_t i = 0; i < PC_COUNT_OF(plan->file_patterns); i++)
        fprintf(out, "%s%c", plan->file_patterns[i] ? plan->file_patterns[i] : "", '\0');
    for (int i = 0; i < plan->layout.count; i++)
        fprintf(out, "%s:%d,", plan->layout.entries[i].name, plan->layout.entries[i].slots);
    fputc('\0', out);
    fwrite(order, 1, order_size, out);
    if (ferror(out) || fclose(out) != 0)
        pc_die("out of memory");
    free(order);
    return bytes;
}

void courier_pack(struct plan *plan, bool launcher_passes_variables)
{
    char name[NAME_ROOM], text[2 * PIECE + 1];
    size_t size;
    for (int i = 0; i < plan->order.count; i++) {
        keep_only_changes(&plan->order.programs[i], launcher_passes_variables);
        plan->order.programs[i].origin = getcwd(NULL, 0);
    }
    char *bytes = encode(plan, &size);
    for (size_t offset = 0; offset < size; offset += PIECE) {
        snprintf(name, sizeof name, COURIER_VARIABLE "%zu", offset / PIECE);
        pc_hex_encode(text, bytes + offset, size - offset < PIECE ? size - offset : PIECE);
        if (setenv(name, text, true) != 0)
            pc_die("out of memory");
    }
    free(bytes);
}

/* Takes the pieces out of the environment. A NUL follows the result. */
static char *collect(size_t *size)
{
    char *bytes = pc_alloc(1), name[NAME_ROOM];
    *size = 0;
    for (int piece = 0;; piece++) {
        snprintf(name, sizeof name, COURIER_VARIABLE "%d", piece);
        const char *text = getenv(name);
        size_t length = text ? strlen(text) / 2 : 0;
        bytes = pc_resize(bytes, *size + length + 1, 1);
        bytes[*size] = '\0';
        if (!text || !pc_hex_decode(bytes + *size, text, length))
            return bytes;
        *size += length;
        unsetenv(name);
    }
}

static bool decode(struct plan *plan, const char *bytes, size_t size)
{
    struct label label;
    const char *texts[4], *at = bytes + sizeof label, *end = bytes + size;
    if (size < sizeof label)
        return false;
    memcpy(&label, bytes, sizeof label);
    for (size_t i = 0; i < PC_COUNT_OF(texts); i++, at += strlen(at) + 1)
        if ((texts[i] = at) >= end)
            return false;
    *plan = (struct plan){.input_rank = label.input_rank,
                          .timeout_seconds = label.timeout_seconds,
                          .placement = label.placement};
    for (size_t i = 0; i < PC_COUNT_OF(plan->file_patterns); i++)
        plan->file_patterns[i] = *texts[1 + i] ? pc_clone_string(texts[1 + i]) : NULL;
    return strcmp(texts[0], PARCELL_VERSION) == 0 && at < end &&
           (!*texts[3] || pc_hosts_in_list(&plan->layout, texts[3])) &&
           pc_order_decode(&plan->order, at, (size_t)(end - at));
}

static void apply_changes(struct pc_program *program, int timeout_seconds)
{
    struct pc_words *variables = &program->environment, changes = *variables;
    for (int i = 0; i < changes.count; i++)
        if (strchr(changes.items[i], '='))
            putenv(changes.items[i]);
        else
            unsetenv(changes.items[i]);
    *variables = (struct pc_words){0};
    pc_words_extend(variables, environ);
    if (timeout_seconds)
        pc_words_format(variables, PC_TIMEOUT_VARIABLE "=%d", timeout_seconds);
}

static struct position find_position(const struct plan *plan, int rank)
{
    struct position position = {.rank = rank};
    for (int first = 0; (first += plan->order.programs[position.appnum].ranks) <= rank;)
        position.appnum++;
    if (plan->layout.count)
        layout_find(&plan->layout, rank, &position.local_rank, &position.local_size);
    else
        position.local_rank =
            (int)pc_variable_number("MPI_LOCALRANKID", pc_variable_number("SLURM_LOCALID", rank));
    return position;
}

int courier_become_rank(void)
{
    static struct plan plan;
    size_t size;
    char *bytes = collect(&size);
    bool is_whole = decode(&plan, bytes, size);
    int rank = pc_foreign_rank();
    free(bytes);
    if (!is_whole)
        return pc_fail(1, "the job's plan has not arrived, or is from another version of Parcell.");
    if (rank < 0 || rank >= plan.order.size)
        return pc_fail(1, "the launcher gave this process no rank below %d, by PMI or PMIx.",
                       plan.order.size);
    struct position position = find_position(&plan, rank);
    struct pc_program *program = &plan.order.programs[position.appnum];
    apply_changes(program, plan.timeout_seconds);
    preload_order(&(struct pc_order){program, 1, plan.order.size});
    return start_in_place(&plan, position);
}
