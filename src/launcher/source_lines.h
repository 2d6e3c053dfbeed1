/* Source lines for reports, from the `parcell` tool beside mpiexec. */
#pragma once

#include "job/statement.h"

/* "file.c:12", or NULL if that is not known. The text stays valid. */
const char *source_line_of(const struct pc_site *site);
