/* mpiexec's options, in Hydra's and Open MPI's spellings, with one dash or two.
 *
 * An option only records what it says. plan.c puts that together once all have been read.
 */
#pragma once

#include "launcher/plan.h"

/* What the options say for all programs, or for one. */
struct scope {
    struct pc_words set; /* variables */
    bool inherit_none;
    struct pc_hosts hosts;
};

struct parser {
    struct plan *plan;
    struct pc_program *program; /* the one being read */
    char *const *next;          /* the words that are left */
    struct scope global, local;
    int ranks_per_host;
    const char *option; /* the name of the one being read, without dashes */
    enum wish wish;
};

/* These two return false with pc_failure() set. The first takes an option and its values. */
bool options_read_next(struct parser *parser);
bool options_read_variables(struct parser *parser);

void options_print_usage(void);
