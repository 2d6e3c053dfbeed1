/* parcell info. */
#pragma once

#include "base/compiler.h"

int pc_tool_info(int argc, char **argv);
