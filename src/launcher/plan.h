/* What to start, as a command line or a spawning rank asks for it. A plan owns all its strings. */
#pragma once

#include "job/words.h"
#include "launcher/places.h"

enum { MOST_RANKS = 1 << 20 };

struct program {
    int ranks;
    struct pc_words arguments;   /* the command comes first */
    struct pc_words environment; /* "NAME=value" */
    char *folder;                /* to run in, or NULL */
    char *path;                  /* to search before PATH, or NULL */
};

enum label_style { LABEL_NONE, LABEL_RANK, LABEL_TAG };

enum { INPUT_TO_NONE = -1 };

struct plan {
    struct program *programs;
    int program_count;
    int size; /* the sum of their ranks */
    int input_rank;
    int grace_seconds; /* between a signal to end and SIGKILL */
    enum label_style labels;
    char *file_patterns[2]; /* for standard output and error, or NULL */
    struct placement placement;
};

struct program *plan_add_program(struct plan *plan);
void plan_free(struct plan *plan);

/* Sets a variable from "NAME=value". */
void program_assign(struct program *program, const char *assignment);

/* NULL if it is not set. */
const char *program_variable(const struct program *program, const char *name);

enum wish { WISH_RUN, WISH_HELP, WISH_VERSION, WISH_UNCLEAR };

/* `words` are those after the program's name, and end with NULL. With WISH_UNCLEAR, pc_failure()
 * says what is wrong. Free the plan in any case. */
enum wish plan_from_command_line(struct plan *plan, char *const *words);

void print_usage(void);

/* Reads a whole number within bounds. False, with pc_failure() set, for anything else. */
bool parse_number(const char *text, int least, int most, int *number);
