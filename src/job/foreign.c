#include "job/foreign.h"

#include "base/error.h"
#include "job/link.h"
#include "job/words.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool pc_is_foreign_variable(const char *assignment)
{
    static const char *const prefixes[] = {"PMI_", "PMIX_", "OMPI_COMM_WORLD_"};
    for (size_t i = 0; i < PC_COUNT_OF(prefixes); i++)
        if (pc_starts_with(assignment, prefixes[i]))
            return true;
    return false;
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
        return (int)pc_variable_number(getenv("PMI_FD") ? "PMI_RANK" : "PMI_ID", 0);
    return protocol ? (int)pc_variable_number("PMIX_RANK", 0) : -1;
}

const char *pc_slurm_pmix_step(void)
{
    static const char prefix[] = "slurm.pmix.";
    const char *job = getenv("PMIX_NAMESPACE");
    return job && pc_starts_with(job, prefix) ? job + strlen(prefix) : NULL;
}

static bool is_only_process(enum pc_protocol protocol)
{
    if (protocol == PC_PMI)
        return getenv("PMI_FD") && pc_variable_number("PMI_SIZE", 0) == 1;
    if (pc_slurm_pmix_step())
        return pc_variable_number("SLURM_STEP_NUM_TASKS", 0) == 1 && !getenv("SLURM_HET_SIZE");
    return pc_variable_number("OMPI_COMM_WORLD_SIZE", 0) == 1 &&
           pc_variable_number("PMIX_RANK", 0) == 0;
}

/* A rank closes its channel to the programs that it starts. */
static bool has_inherited_channel(void)
{
    int channel = (int)pc_variable_number("PMI_FD", 0);
    struct stat file;
    return getenv("PMI_FD") && fstat(channel, &file) == 0 && S_ISSOCK(file.st_mode) &&
           fcntl(channel, F_GETFD) == 0;
}

/* A rank's children inherit these, and a launcher that it starts sets some anew. */
static uint64_t hash_variables(uint64_t hash)
{
    static const char *const names[] = {"PMI_RANK",          "PMI_PORT",  "PMI_ID",
                                        "PMIX_NAMESPACE",    "PMIX_RANK", "PMIX_SERVER_URI2",
                                        "PMIX_SERVER_TMPDIR"};
    for (size_t i = 0; i < PC_COUNT_OF(names); i++)
        hash = pc_hash_text(hash, getenv(names[i]));
    return hash;
}

/* No descriptor has this number. */
static int taken_mark(void)
{
    return -1 - (int)(hash_variables(0) % INT_MAX);
}

void pc_foreign_mark_channel_taken(void)
{
    char text[16];
    snprintf(text, sizeof text, "%d", taken_mark());
    setenv("PMI_FD", text, true);
}

/* A descriptor's number, unlike a port or a namespace, does not tell one job from another. So then
 * the key is for the session of `process`. */
static uint64_t rank_key(pid_t process)
{
    const char *channel = getenv("PMI_FD");
    uint64_t place = (uint64_t)geteuid() << 32 | (uint32_t)(channel ? getsid(process) : 0);
    return hash_variables(pc_hash_text(place, channel));
}

static bool is_held(uint64_t key)
{
    int probe = pc_link_listen(key);
    if (probe >= 0)
        close(probe);
    return probe < 0 && errno == EADDRINUSE;
}

/* A rank holds its key for life. That shows a child what it is even without the mark, which a copy
 * of the environment from before MPI_Init lacks, such as Python's. */
static bool claim_rank(void)
{
    static int claim = -1;
    if (pc_variable_number("PMI_FD", 0) == taken_mark())
        return false;
    if (claim >= 0)
        return true;
    if (getenv("PMI_FD") && !has_inherited_channel() && is_held(rank_key(getppid())))
        return false;
    return (claim = pc_link_listen(rank_key(0))) >= 0 || errno != EADDRINUSE ||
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
    if (pc_variable_number("OMPI_COMM_WORLD_SIZE", 0) > 1)
        return refuse("Open MPI's launcher", "OMPI_COMM_WORLD_SIZE", "Start it");
    if (!ours && pc_variable_number("SLURM_STEP_NUM_TASKS", 0) > 1)
        return refuse("Slurm's srun", "SLURM_STEP_NUM_TASKS", for_slurm);
    if (!ours && pc_variable_number("SLURM_PROCID", 0) > 0)
        return refuse("Slurm's srun", "SLURM_PROCID", for_slurm);
    if (!ours && pc_variable_number("PMI_SIZE", 0) > 1)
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
