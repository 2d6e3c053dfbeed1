/* The wire protocol of PMI, version 1, which Hydra and Slurm's pmi2 plug-in both serve.
 *
 * Each message is a line of NAME=VALUE fields with spaces between, such as
 * "cmd=get_result rc=0 value=12". Nothing that arrives is taken on trust.
 */
#pragma once

#include "base/compiler.h"

enum { PC_PMI_LINE = 2048, PC_PMI_FIELDS = 16 };

/* All zeros is an empty one. */
struct pc_pmi_reader {
    size_t filled; /* the caller appends what it receives */
    char bytes[PC_PMI_LINE];
};

struct pc_pmi_line {
    int count;
    struct {
        uint16_t name, value; /* where they start in the text */
    } fields[PC_PMI_FIELDS];
    char text[PC_PMI_LINE];
};

enum pc_pmi_outcome {
    PC_PMI_TAKEN,
    PC_PMI_INCOMPLETE, /* the reader has room for more */
    PC_PMI_MALFORMED,  /* with pc_failure() */
};

/* Takes the first line out of the reader. A good one has a field "cmd". */
enum pc_pmi_outcome pc_pmi_take_line(struct pc_pmi_reader *reader, struct pc_pmi_line *line);

/* The value of the first field of this name, or NULL. */
const char *pc_pmi_field(const struct pc_pmi_line *line, const char *name);

/* These return false with pc_failure() set. */
bool pc_pmi_number(const struct pc_pmi_line *line, const char *name, int *number);

/* Whether it is this answer, and reports no error. */
bool pc_pmi_confirms(const struct pc_pmi_line *line, const char *answer);

/* The last words on a channel. They never block, and nothing can be done if they are lost. */
void pc_pmi_say_abort(int channel, int status);

/* This waits a moment for the answer: a manager that cannot deliver that takes it for a fault. */
void pc_pmi_say_finalize(int channel);
