/* The settings: one table behind the PARCELL_* variables, the control variables of the tools
 * interface, `parcell info` and docs/settings.md.
 */
#pragma once

#include "base/compiler.h"

enum pc_setting_id {
    PC_SETTING_SPIN_MICROSECONDS,
    PC_SETTING_SINGLE_COPY,
    PC_SETTING_EAGER_LIMIT,
    PC_SETTING_COLLECTIVE_ALGORITHM,
    PC_SETTING_SUBFILES,
    PC_SETTING_STRIPE_SIZE,
    PC_SETTING_CONCENTRATORS,
    PC_SETTING_SUBFILE_DIR,
    PC_SETTING_SWAP,
    PC_SETTING_CHECK,
    PC_SETTING_CHECK_BUFFERING,
    PC_SETTING_TRANSPORT,
    PC_SETTING_NET_TIMEOUT,
    PC_SETTING_PRETEND_HOSTS,
    PC_SETTING_COUNT
};

enum pc_single_copy_choice { PC_SINGLE_COPY_AUTO, PC_SINGLE_COPY_ON, PC_SINGLE_COPY_OFF };

enum pc_transport_choice { PC_TRANSPORT_AUTO, PC_TRANSPORT_NET };

enum pc_collective_algorithm { PC_ALGORITHM_AUTO, PC_ALGORITHM_SHORT, PC_ALGORITHM_LONG };

enum pc_setting_form { PC_FORM_NUMBER, PC_FORM_BYTES, PC_FORM_CHOICE, PC_FORM_TEXT };

struct pc_setting {
    const char *name; /* in lower case, without "parcell_" */
    const char *summary;
    enum pc_setting_form form;
    int64_t least, most;        /* for numbers and bytes */
    const char *const *choices; /* ends with NULL; the value is an index */
    int64_t value;
    const char *text;
};

PC_GLOBAL struct pc_setting pc_settings[PC_SETTING_COUNT];

static inline int64_t pc_setting(enum pc_setting_id id)
{
    return pc_settings[id].value;
}

enum { PC_SETTING_VARIABLE = 80 };

/* The name of its environment variable. */
void pc_setting_variable(enum pc_setting_id id, char variable[PC_SETTING_VARIABLE]);

/* Reads a value of a setting that is not text, such as "4M" or "off", without storing it.
 * Returns false, with pc_failure() saying what would be right, if it is bad. */
bool pc_setting_parse(enum pc_setting_id id, const char *text, int64_t *value);

/* Reads the environment, the first time only. An unknown name is reported if `warn` is set.
 * Returns false, with pc_failure() set, on a bad value. */
bool pc_settings_load(bool warn);
