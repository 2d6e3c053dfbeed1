/* `parcell fuse FILE [-o OUT]`: makes one plain file of a subfiled one. */
#pragma once

/* argv[0] is "fuse". Returns the exit status. */
int pc_tool_fuse(int argc, char **argv);
