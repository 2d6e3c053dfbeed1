/* `parcell line MODULE ADDRESS`: prints the source line of an address in a program or library.
 *
 * mpiexec runs this for its reports, because it is linked statically and cannot load libdw itself.
 */
#pragma once

int pc_tool_line(int argc, char **argv);
