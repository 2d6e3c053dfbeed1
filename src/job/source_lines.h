/* Source lines for reports, from the `parcell` tool. */
#pragma once

#include "job/statement.h"

/* "file.c:12", or NULL if that is not known. The text stays valid. */
const char *pc_source_line(const struct pc_site *site);

/* Names the tool, for a program that does not lie beside it. The text must stay valid. */
void pc_source_lines_from(const char *tool);
