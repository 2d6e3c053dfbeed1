/* A report on what a job's ranks are waiting for, made from their statements. */
#pragma once

#include "job/statement.h"

#include <stdio.h>

struct pc_witness {
    const struct pc_statement *statement;
    const char *otherwise; /* what to say of a rank that made none, such as "has exited" */
};

/* Gives "file.c:12" for a site, or NULL. The text stays valid. */
typedef const char *pc_locator(const struct pc_site *site);

/* Writes indented lines, each of which starts with a newline: the ranks, folded where they are
 * alike; a cycle of ranks that wait for one another; and messages that nearly match. */
void pc_report_waits(FILE *out, const struct pc_witness *ranks, int size, pc_locator *locate);

#define PC_DEADLOCK_HEADLINE "deadlock: no rank can go on."
