#include "file/crew.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "job/job.h"
#include "job/spread.h"
#include "parcell/constants.h"

static void number_hosts(struct pc_crew *crew)
{
    int *numbers = pc_alloc_array((size_t)pc_spread.hosts, sizeof *numbers); /* from 1 */
    for (int rank = 0; rank < crew->size; rank++) {
        int *number = &numbers[pc_process_host(crew->members[rank].process)];
        if (!*number) {
            *number = ++crew->hosts;
            crew->leads_host |= rank == crew->rank;
        }
        crew->members[rank].host = *number - 1;
    }
    free(numbers);
}

static void number_sites(struct pc_crew *crew, bool each_alone)
{
    crew->leaders =
        pc_alloc_array((size_t)(each_alone ? crew->size : crew->hosts), sizeof *crew->leaders);
    for (int rank = 0; rank < crew->size; rank++) {
        struct pc_crew_member *member = &crew->members[rank];
        member->site = each_alone ? rank : member->host;
        if (member->site == crew->sites)
            crew->leaders[crew->sites++] = rank;
    }
}

static void list_neighbors(struct pc_crew *crew)
{
    crew->neighbors = pc_alloc_array((size_t)crew->size, sizeof *crew->neighbors);
    for (int rank = 0; rank < crew->size; rank++) {
        if (rank == crew->rank)
            crew->place = crew->neighbor_count;
        if (pc_crew_is_neighbor(crew, rank))
            crew->neighbors[crew->neighbor_count++] = rank;
    }
}

int pc_crew_init(struct pc_crew *crew, const struct pc_group *group)
{
    *crew = (struct pc_crew){.rank = group->rank,
                             .size = group->size,
                             .members = pc_alloc_array((size_t)group->size, sizeof *crew->members),
                             .concentrator = -1};
    bool is_one_job = true;
    for (int rank = 0; rank < group->size; rank++) {
        crew->members[rank].process = pc_group_process(group, rank);
        is_one_job &= crew->members[rank].process < pc_self.size;
    }
    number_hosts(crew);
    number_sites(crew, is_one_job && pc_setting(PC_SETTING_TRANSPORT) == PC_TRANSPORT_NET);
    list_neighbors(crew);
    if (!is_one_job && crew->hosts > 1)
        return pc_fail(PC_ERR_UNSUPPORTED_OPERATION,
                       "comm has processes of several jobs, which can share a file only if all "
                       "are on one host.");
    return 0;
}

void pc_crew_clear(struct pc_crew *crew)
{
    free(crew->members);
    free(crew->leaders);
    free(crew->neighbors);
    free(crew->concentrators);
    free(crew->owners);
    *crew = (struct pc_crew){0};
}

int pc_crew_per_host(const struct pc_crew *crew, int asked, int subfiles)
{
    enum { USUAL_ON_ONE_HOST = 8 };
    int usual = subfiles ? subfiles : crew->hosts > 1 ? 1 : USUAL_ON_ONE_HOST;
    return (int)pc_min(asked ? asked : usual, subfiles ? pc_min(subfiles, crew->size) : crew->size);
}

/* A host's part of the list of concentrators. */
struct post {
    int ranks, subfiles;
    int first, count;
    int named, dealt;
};

static struct post *make_posts(struct pc_crew *crew, int per_host, const int *hosts, int subfiles)
{
    struct post *posts = pc_alloc_array((size_t)crew->hosts, sizeof *posts);
    for (int rank = 0; rank < crew->size; rank++)
        posts[crew->members[rank].host].ranks++;
    for (int subfile = 0; subfile < subfiles; subfile++)
        posts[hosts[subfile]].subfiles++;
    for (struct post *post = posts; post < posts + crew->hosts; post++) {
        post->first = crew->concentrator_count;
        post->count =
            (int)pc_min(pc_min(per_host, post->ranks), subfiles ? post->subfiles : per_host);
        crew->concentrator_count += post->count;
        crew->most_per_host = (int)pc_max(crew->most_per_host, post->count);
    }
    return posts;
}

void pc_crew_appoint(struct pc_crew *crew, int per_host, const int *hosts, int subfiles)
{
    struct post *posts = make_posts(crew, per_host, hosts, subfiles);
    crew->concentrators = pc_alloc_array((size_t)crew->concentrator_count, sizeof(int));
    for (int rank = 0; rank < crew->size; rank++) {
        struct post *post = &posts[crew->members[rank].host];
        if (post->named == post->count)
            continue;
        if (rank == crew->rank)
            crew->concentrator = post->first + post->named;
        crew->concentrators[post->first + post->named++] = rank;
    }
    crew->owners = subfiles ? pc_alloc_array((size_t)subfiles, sizeof(int)) : NULL;
    for (int subfile = 0; subfile < subfiles; subfile++) {
        struct post *post = &posts[hosts[subfile]];
        crew->owners[subfile] = crew->concentrators[post->first + post->dealt++ % post->count];
    }
    free(posts);
}
