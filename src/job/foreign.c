#include "job/foreign.h"

#include "base/error.h"
#include "job/link.h"

#include <stdlib.h>
#include <string.h>

bool pc_is_foreign_variable(const char *assignment)
{
    static const char *const prefixes[] = {"PMI_", "PMIX_", "OMPI_COMM_WORLD_"};
    for (size_t i = 0; i < PC_COUNT_OF(prefixes); i++)
        if (strncmp(assignment, prefixes[i], strlen(prefixes[i])) == 0)
            return true;
    return false;
}

static long number_in(const char *variable)
{
    const char *text = getenv(variable);
    return text ? strtol(text, NULL, 10) : 0;
}

static bool refuse(const char *launcher, const char *variable)
{
    return pc_fail(false,
                   "this process was started by %s (%s=%.40s), which Parcell cannot talk to, so "
                   "every copy would be a lone rank 0. Start it with Parcell's mpiexec.",
                   launcher, variable, getenv(variable));
}

bool pc_no_foreign_launcher(void)
{
    /* Our own mpiexec sets PMI_SIZE and PMI_PORT too, and may run within a Slurm step. A batch
     * script has SLURM_NTASKS but no step, and is process 0. */
    bool ours = getenv(PC_JOB_VARIABLE);
    bool alone = number_in("OMPI_COMM_WORLD_SIZE") == 1 ||
                 (!ours && (number_in("PMI_SIZE") == 1 || number_in("SLURM_STEP_NUM_TASKS") == 1));
    if (number_in("OMPI_COMM_WORLD_SIZE") > 1)
        return refuse("Open MPI's launcher", "OMPI_COMM_WORLD_SIZE");
    if (!ours && number_in("SLURM_STEP_NUM_TASKS") > 1)
        return refuse("Slurm's srun", "SLURM_STEP_NUM_TASKS");
    if (!ours && number_in("SLURM_PROCID") > 0)
        return refuse("Slurm's srun", "SLURM_PROCID");
    if ((!ours || getenv("PMI_FD")) && number_in("PMI_SIZE") > 1)
        return refuse("a PMI launcher such as Hydra", "PMI_SIZE");
    if (!ours && getenv("PMI_PORT") && !alone)
        return refuse("a PMI launcher such as Hydra", "PMI_PORT");
    if (getenv("PMIX_RANK") && (!alone || number_in("PMIX_RANK") > 0))
        return refuse("a PMIx launcher", "PMIX_RANK");
    return true;
}
