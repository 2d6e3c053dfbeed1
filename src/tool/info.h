/* `parcell info [--markdown]`: shows the version, what this machine allows, and the settings. */
#pragma once

int pc_tool_info(int argc, char **argv);
