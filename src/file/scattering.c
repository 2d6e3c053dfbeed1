#include "file/scattering.h"

#include "base/memory.h"
#include "collective/collective.h"

#include <unistd.h>

/* What the hosts see at one path. Each word is the least that any host gave, and INT64_MAX if none
 * gave one, so a number that comes with its complement shows whether they agree. */
struct sighting {
    int64_t distance; /* from the host that should have it, to one that has */
    int64_t missed;   /* 0 if a host sees nothing */
    int64_t inode[2], birth[2];
};

static void give(int64_t pair[2], uint64_t number)
{
    pair[0] = (int64_t)(number % INT64_MAX);
    pair[1] = ~pair[0];
}

static bool differs(const int64_t pair[2])
{
    return pair[0] != INT64_MAX && pair[0] != ~pair[1];
}

static bool are_twins(const struct sighting *sighting)
{
    return differs(sighting->inode) || differs(sighting->birth);
}

static bool is_one_file(const struct sighting *sighting)
{
    return sighting->missed != 0 && !are_twins(sighting);
}

static struct sighting look(const struct pc_crew *crew, const char *path, int usual_host)
{
    struct sighting sighting = {
        INT64_MAX, INT64_MAX, {INT64_MAX, INT64_MAX}, {INT64_MAX, INT64_MAX}};
    if (!crew->leads_host)
        return sighting;
    struct pc_identity identity = pc_identity_at(path);
    if (!identity.inode) {
        sighting.missed = 0;
        return sighting;
    }
    sighting.distance = (pc_crew_self(crew)->host - usual_host + crew->hosts) % crew->hosts;
    give(sighting.inode, identity.inode);
    if (identity.birth)
        give(sighting.birth, identity.birth);
    return sighting;
}

static int compare(struct pc_file *file, struct sighting *sightings, int count)
{
    struct pc_data words = {sightings, count * (int64_t)(sizeof *sightings / sizeof(int64_t)),
                            pc_builtin_type(PC_INT64_T)};
    return pc_allreduce(NULL, &words, pc_builtin_op(PC_MIN), file->comm, PC_BLOCKING);
}

/* Gives "" if it cannot; then making the subfiles will fail too, and say why. */
static void make_probe(const char *folder, char path[PATH_MAX])
{
    char absolute[PATH_MAX], target[PATH_MAX];
    struct pc_draft draft;
    if (!*folder || !realpath(folder, absolute))
        return;
    pc_path_print(target, "%s/probe", absolute);
    if (pc_draft_start(&draft, target, 0600) != 0)
        return;
    close(draft.fd);
    pc_path_print(path, "%s", draft.path);
}

int pc_scattering_probe(struct pc_file *file, const char *folder, bool *is_shared)
{
    char path[PATH_MAX] = "";
    struct pc_data text = pc_bytes(path, sizeof path);
    *is_shared = true;
    if (file->crew.hosts == 1)
        return 0;
    if (file->crew.rank == 0)
        make_probe(folder, path);
    int error = pc_bcast(&text, 0, file->comm, PC_BLOCKING);
    path[PATH_MAX - 1] = '\0';
    if (!error && *path) {
        struct sighting sighting = look(&file->crew, path, 0);
        error = compare(file, &sighting, 1);
        *is_shared = is_one_file(&sighting);
    }
    if (file->crew.rank == 0 && *path)
        unlink(path);
    return error;
}

static int look_for_subfiles(struct pc_file *file, const struct pc_striping *striping,
                             struct sighting *sightings, int count)
{
    for (int subfile = 0; subfile < count; subfile++) {
        char path[PATH_MAX];
        pc_striping_path(striping, subfile, path);
        sightings[subfile] = look(&file->crew, path, subfile % file->crew.hosts);
    }
    return compare(file, sightings, count);
}

static int refuse(const struct pc_striping *striping, int subfile, const struct sighting *sighting)
{
    char path[PATH_MAX];
    pc_striping_path(striping, subfile, path);
    if (are_twins(sighting))
        return pc_fail(
            PC_ERR_IO,
            "two hosts have different files called \"%s\". Remove the one that is a copy.",
            pc_path_shown(path));
    return pc_fail(PC_ERR_NO_SUCH_FILE,
                   "the subfile \"%s\" is on none of the hosts that open the file.",
                   pc_path_shown(path));
}

static int find_scattered(struct pc_file *file, const struct pc_striping *striping, int *hosts)
{
    int count = file->crew.hosts;
    struct sighting *sightings = pc_alloc_array((size_t)striping->count, sizeof *sightings);
    int error = look_for_subfiles(file, striping, sightings, striping->count);
    for (int subfile = 0; !error && subfile < striping->count; subfile++) {
        const struct sighting *sighting = &sightings[subfile];
        if (sighting->distance < 0 || sighting->distance >= count || are_twins(sighting))
            error = refuse(striping, subfile, sighting);
        else
            hosts[subfile] = (hosts[subfile] + (int)sighting->distance) % count;
    }
    free(sightings);
    return error;
}

int pc_scattering_deal(struct pc_file *file, const struct pc_striping *striping, bool looks,
                       int *hosts)
{
    struct sighting first;
    for (int subfile = 0; subfile < striping->count; subfile++)
        hosts[subfile] = subfile % file->crew.hosts;
    if (!looks || file->crew.hosts == 1)
        return 0;
    int error = look_for_subfiles(file, striping, &first, 1);
    if (error || is_one_file(&first))
        return error;
    file->is_scattered = true;
    return find_scattered(file, striping, hosts);
}
