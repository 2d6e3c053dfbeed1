#include "job/foreign.h"

#include "base/error.h"
#include "job/link.h"
#include "job/words.h"

#include <errno.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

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

/* Our own mpiexec sets PMI_RANK, PMI_SIZE and PMI_PORT too, but none of these. */
static enum pc_protocol named_protocol(void)
{
    if (getenv("PMI_FD") || (getenv("PMI_PORT") && getenv("PMI_ID")))
        return PC_PMI;
    return getenv("PMIX_RANK") ? PC_PMIX : PC_NO_PROTOCOL;
}

int pc_foreign_rank(void)
{
    enum pc_protocol protocol = named_protocol();
    if (protocol == PC_PMI)
        return (int)number_in(getenv("PMI_FD") ? "PMI_RANK" : "PMI_ID");
    return protocol ? (int)number_in("PMIX_RANK") : -1;
}

const char *pc_slurm_pmix_step(void)
{
    static const char prefix[] = "slurm.pmix.";
    const char *job = getenv("PMIX_NAMESPACE");
    return job && strncmp(job, prefix, strlen(prefix)) == 0 ? job + strlen(prefix) : NULL;
}

static bool is_only_process(enum pc_protocol protocol)
{
    if (protocol == PC_PMI)
        return getenv("PMI_FD") && number_in("PMI_SIZE") == 1;
    if (pc_slurm_pmix_step())
        return number_in("SLURM_STEP_NUM_TASKS") == 1 && !getenv("SLURM_HET_SIZE");
    return number_in("OMPI_COMM_WORLD_SIZE") == 1 && number_in("PMIX_RANK") == 0;
}

/* A rank closes its channel to the programs that it starts. */
static bool has_inherited_channel(void)
{
    int channel = (int)number_in("PMI_FD");
    struct stat file;
    return getenv("PMI_FD") && fstat(channel, &file) == 0 && S_ISSOCK(file.st_mode) &&
           fcntl(channel, F_GETFD) == 0;
}

/* A rank's children inherit its variables. So it holds, for life, a key that is made from them. */
static bool claim_rank(void)
{
    static const char *const names[] = {"PMI_FD",           "PMI_RANK",          "PMI_PORT",
                                        "PMI_ID",           "PMIX_NAMESPACE",    "PMIX_RANK",
                                        "PMIX_SERVER_URI2", "PMIX_SERVER_TMPDIR"};
    static int claim = -1;
    /* A descriptor's number, unlike a port or a namespace, does not tell one job from another. */
    uint64_t key = (uint64_t)geteuid() << 32 | (uint64_t)(getenv("PMI_FD") ? getsid(0) : 0);
    for (size_t i = 0; i < PC_COUNT_OF(names); i++)
        key = pc_hash_text(key, getenv(names[i]));
    return claim >= 0 || (claim = pc_link_listen(key)) >= 0 || errno != EADDRINUSE ||
           has_inherited_channel();
}

static bool refuse(const char *launcher, const char *variable, const char *advice)
{
    return pc_fail(false,
                   "this process was started by %s (%s=%.40s) with neither PMI nor PMIx, so every "
                   "copy would be a lone rank 0. %s with Parcell's mpiexec.",
                   launcher, variable, getenv(variable), advice);
}

/* Our own mpiexec may run within a Slurm step. A batch script has no step, and is process 0. */
static bool is_no_stray_copy(void)
{
    static const char for_slurm[] = "Give srun --mpi=pmi2 or --mpi=pmix, or start it";
    bool ours = getenv(PC_JOB_VARIABLE);
    if (number_in("OMPI_COMM_WORLD_SIZE") > 1)
        return refuse("Open MPI's launcher", "OMPI_COMM_WORLD_SIZE", "Start it");
    if (!ours && number_in("SLURM_STEP_NUM_TASKS") > 1)
        return refuse("Slurm's srun", "SLURM_STEP_NUM_TASKS", for_slurm);
    if (!ours && number_in("SLURM_PROCID") > 0)
        return refuse("Slurm's srun", "SLURM_PROCID", for_slurm);
    if (!ours && number_in("PMI_SIZE") > 1)
        return refuse("a launcher", "PMI_SIZE", "Start it");
    return true;
}

bool pc_foreign_protocol(enum pc_protocol *protocol)
{
    *protocol = named_protocol();
    if (!*protocol)
        return is_no_stray_copy();
    if (is_only_process(*protocol) || !claim_rank())
        *protocol = PC_NO_PROTOCOL;
    return true;
}
