/* Opening a file: once file/search.h has found it, its ranks set up their parts. */
#include "file/file.h"

#include "base/memory.h"
#include "collective/collective.h"
#include "comm/dup.h"
#include "comm/hints.h"
#include "file/referee.h"
#include "file/scattering.h"
#include "file/search.h"
#include "job/spread.h"
#include "object/entity.h"
#include "object/errhandler.h"

#include <errno.h>
#include <fcntl.h>
#include <unistd.h>

static int check_amode(int amode)
{
    int access = amode & (PC_MODE_RDONLY | PC_MODE_RDWR | PC_MODE_WRONLY);
    if (!access || (access & (access - 1)))
        return pc_fail(PC_ERR_AMODE, "amode must have exactly one of MPI_MODE_RDONLY, "
                                     "MPI_MODE_RDWR and MPI_MODE_WRONLY.");
    if (access == PC_MODE_RDONLY && (amode & (PC_MODE_CREATE | PC_MODE_EXCL)))
        return pc_fail(PC_ERR_AMODE,
                       "amode has MPI_MODE_RDONLY with MPI_MODE_CREATE or MPI_MODE_EXCL.");
    if (access == PC_MODE_RDWR && (amode & PC_MODE_SEQUENTIAL))
        return pc_fail(PC_ERR_AMODE, "amode has MPI_MODE_RDWR with MPI_MODE_SEQUENTIAL.");
    return 0;
}

static int appoint_concentrators(struct pc_search *search)
{
    struct pc_file *file = search->file;
    struct pc_findings *findings = &search->findings;
    int subfiles = findings->hints.striping.count;
    int *hosts = pc_alloc_array((size_t)subfiles + 1, sizeof *hosts);
    file->is_scattered = findings->owners_make_subfiles;
    int error = pc_scattering_deal(file, &findings->hints.striping,
                                   findings->has_own_folder && !file->is_scattered, hosts);
    int per_host = pc_crew_per_host(&file->crew, findings->hints.concentrators, subfiles);
    if (!error)
        pc_crew_appoint(&file->crew, per_host, hosts, subfiles);
    findings->hints.concentrators = file->crew.most_per_host;
    free(hosts);
    return error;
}

/* What each rank tells the others. */
struct card {
    uint64_t file_id;
    uint64_t commons; /* from a site's leader; 0 if it has none */
};

/* A rank whose leader failed fails too, and the leader's description is the one that counts. */
static int join_commons(struct pc_search *search)
{
    struct pc_file *file = search->file;
    struct pc_crew *crew = &file->crew;
    int64_t window_size = search->findings.hints.window_size;
    int error = crew->place ? 0 : pc_commons_join(&file->commons, crew, window_size, 0);
    struct card own = {pc_memos_new_id(), error ? 0 : file->commons.offset};
    struct card *cards = pc_alloc_array((size_t)crew->size, sizeof own);
    struct pc_data send = pc_bytes(&own, sizeof own), receive = pc_bytes(cards, sizeof own);
    int failed = pc_allgather(&send, &receive, file->comm, PC_BLOCKING);
    for (int rank = 0; rank < crew->size; rank++)
        crew->members[rank].file_id = cards[rank].file_id;
    uint64_t offset = cards[crew->neighbors[0]].commons;
    free(cards);
    if (error || failed || crew->place == 0)
        return error ? error : failed;
    return offset ? pc_commons_join(&file->commons, crew, window_size, offset) : PC_ERR_NO_MEM;
}

static int make_own_subfiles(const struct pc_search *search)
{
    const struct pc_crew *crew = &search->file->crew;
    const struct pc_hints *hints = &search->findings.hints;
    int error = 0;
    for (int subfile = 0; !error && subfile < hints->striping.count; subfile++)
        if (crew->owners[subfile] == crew->rank)
            error = pc_subfile_make(&hints->striping, subfile, hints->permissions);
    if (!error && crew->concentrator >= 0)
        pc_flush_folder(hints->striping.folder);
    return error;
}

/* Another handle may have the file on another host, even if this one's ranks share a host. */
static int flag_for(const char *path)
{
    return pc_spread.hosts > 1 ? pc_flag_for_sharing(path) : 0;
}

static int open_plain(struct pc_search *search)
{
    struct pc_file *file = search->file;
    int flag = flag_for(file->name);
    if (flag && fcntl(search->fd, F_SETFL, pc_file_flags(file) | flag) != 0)
        return pc_fail_on_path(errno, "turn off the cache of", file->name);
    pc_storage_open_plain(&file->storage, file->name, search->fd);
    search->fd = -1;
    bool is_asked_to_flush = file->crew.concentrator >= 0 && file->crew.hosts > 1;
    return is_asked_to_flush ? pc_concentrator_start_workers(&file->concentrator, 1) : 0;
}

static int open_subfiles(struct pc_search *search)
{
    struct pc_file *file = search->file;
    const struct pc_crew *crew = &file->crew;
    const struct pc_striping *striping = &search->findings.hints.striping;
    int error = search->findings.owners_make_subfiles ? make_own_subfiles(search) : 0;
    if (!error)
        error = pc_storage_open_subfiles(&file->storage, file->name, striping,
                                         pc_file_flags(file) | flag_for(striping->folder),
                                         crew->owners, crew->rank);
    if (error || crew->concentrator < 0 || crew->size == 1)
        return error;
    return pc_concentrator_start_workers(&file->concentrator, file->storage.owned);
}

static int open_here(struct pc_search *search)
{
    const struct pc_crew *crew = &search->file->crew;
    int error = crew->rank == 0 ? 0 : pc_search_follow(search);
    if (!error)
        error = search->findings.hints.striping.count ? open_subfiles(search) : open_plain(search);
    if (error && crew->hosts > 1)
        return pc_fail(error, "on %s: %s", pc_process_host_name(pc_crew_self(crew)->process),
                       pc_failure());
    return error;
}

static void describe(struct pc_file *file, const struct pc_hints *in_effect,
                     const struct pc_info *info)
{
    file->entity.hints = pc_hints_report(in_effect, file->name);
    pc_info_put(file->entity.hints, "mpi_memory_alloc_kinds", pc_comm_memory_kinds(file->comm));
    pc_file_set_info(file, info);
}

/* No rank can have written yet, so all find the same size. */
static int go_to_end(struct pc_file *file)
{
    int error = pc_file_get_size(file, &file->pointer);
    if (file->comm->rank == 0)
        pc_referee_set_pointer(file, file->pointer);
    return pc_file_agree(file, error);
}

static int open_together(struct pc_search *search, const struct pc_info *info)
{
    struct pc_file *file = search->file;
    int error = pc_crew_init(&file->crew, file->comm->local);
    error = pc_file_agree_on(file, error ? error : check_amode(file->amode), "amode", file->amode);
    if (error || (error = pc_search_lead(search, info)) || (error = appoint_concentrators(search)))
        return error;
    if (!(error = join_commons(search)) && !(error = open_here(search)))
        pc_memos_start(file);
    if ((error = pc_file_agree(file, error)))
        return error;
    describe(file, &search->findings.hints, info);
    return file->amode & PC_MODE_APPEND ? go_to_end(file) : 0;
}

static void destroy(struct pc_object *object)
{
    struct pc_file *file = (struct pc_file *)object;
    pc_entity_clear(&file->entity);
    free(file->name);
    free(file->path);
    free(file->kept_failure);
    free(file);
}

static char *anchored(const char *name)
{
    char folder[PATH_MAX], path[PATH_MAX];
    if (name[0] == '/' || !getcwd(folder, sizeof folder))
        return pc_clone_string(name);
    pc_path_print(path, "%s/%s", folder, name);
    return pc_clone_string(path);
}

static struct pc_file *new_file(struct pc_comm *comm, const char *name, int amode)
{
    struct pc_file *file = pc_alloc(sizeof *file);
    pc_object_init(&file->entity.object, PC_KIND_FILE, destroy);
    file->entity.errhandler = pc_hold(pc_null_file.errhandler);
    file->entity.members = comm->local;
    file->comm = comm;
    file->amode = amode;
    file->name = pc_clone_string(name);
    file->path = anchored(name);
    file->stub_fd = file->storage.fd = -1;
    pc_concentrator_init(&file->concentrator, &file->commons, &file->storage);
    pc_requester_init(&file->requester, &file->concentrator, comm->local->size);
    pc_queue_init(&file->queue);
    pc_behind_init(&file->behind, &file->concentrator);
    pc_view_init(&file->view, pc_builtin_type(PC_BYTE), pc_builtin_type(PC_BYTE), "native", true);
    return file;
}

/* Leaves nothing of a file that this call made. */
static int give_up(struct pc_search *search, int error)
{
    struct pc_file *file = search->file;
    pc_file_keep_error(file, error);
    pc_file_shut(file);
    if (search->findings.owners_make_subfiles)
        pc_file_remove_own_subfiles(file, &search->findings.hints.striping);
    pc_search_undo(search);
    pc_file_agree(file, 0);
    pc_file_leave(file);
    error = pc_file_kept_error(file);
    pc_release(file);
    return error;
}

int pc_file_open(struct pc_comm *comm, const char *name, int amode, const struct pc_info *info,
                 struct pc_file **result)
{
    int error = pc_comm_require_intra(comm, "comm");
    if (error || (error = pc_comm_dup_private(comm, &comm)))
        return error;
    struct pc_search *search = pc_alloc(sizeof *search);
    struct pc_file *file = search->file = new_file(comm, name, amode);
    search->fd = -1;
    error = open_together(search, info);
    bool keeps_stub = !error && file->crew.rank == 0 && pc_file_is_writable(file);
    *result = error ? NULL : file;
    error = error ? give_up(search, error) : 0;
    pc_search_end(search);
    if (keeps_stub) /* a plain file's descriptor has gone to its storage already */
        file->stub_fd = search->fd;
    else if (search->fd >= 0)
        close(search->fd);
    free(search);
    return error;
}
