/* What mpiexec's command line asks for. A plan owns all its strings. */
#pragma once

#include "job/hosts.h"
#include "job/order.h"
#include "launcher/places.h"

enum label_style { LABEL_NONE, LABEL_RANK, LABEL_TAG };

enum { INPUT_TO_NONE = -1, DEFAULT_GRACE_SECONDS = 5 };

#define VIA_VARIABLE "MPIEXEC_VIA"

struct plan {
    struct pc_order order;
    int input_rank;
    int grace_seconds;   /* between a signal to end and SIGKILL */
    int timeout_seconds; /* for the whole run; 0 for none */
    enum label_style labels;
    char *file_patterns[2]; /* for standard output and error, or NULL */
    bool profile;
    char *trace_path; /* or NULL */
    struct placement placement;

    /* For a job that leaves this host; see handover.h. */
    struct pc_hosts layout; /* blocks of ranks, in order; empty if no host is named */
    char *via;              /* the launcher, or NULL */
    struct pc_words via_options, hydra_options, prrte_options;
};

enum wish { WISH_RUN, WISH_HELP, WISH_VERSION, WISH_UNCLEAR };

/* `words` are those after the program's name, and end with NULL. With WISH_UNCLEAR, pc_failure()
 * says what is wrong. Free the plan in any case. */
enum wish plan_from_command_line(struct plan *plan, char *const *words);
void plan_free(struct plan *plan);
