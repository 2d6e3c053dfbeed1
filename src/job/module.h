/* Other projects' libraries, which are loaded only by the jobs that need them. */
#pragma once

/* A handle for dlsym, good for ever; or NULL with pc_failure() set, as in any static program. */
void *pc_module_open(const char *name);
