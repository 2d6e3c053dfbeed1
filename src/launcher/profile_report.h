/* What --profile prints: one report on all the jobs of a run. */
#pragma once

#include "launcher/profile.h"

/* Adds a job that ended at this time. */
void report_add(const struct book *book, int64_t end);

void report_print(void);
