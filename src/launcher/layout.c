#include "launcher/layout.h"

#include "base/map.h"
#include "base/memory.h"
#include "job/words.h"

#include <limits.h>
#include <string.h>

static const char *name_of(const struct pc_host *host)
{
    return host->is_here ? pc_this_host() : host->name;
}

/* A file from a batch system names a host once for each of its slots. The result owns no name. */
static struct pc_hosts merge(const struct pc_hosts *hosts, int per_host)
{
    struct pc_hosts merged = {pc_alloc_array((size_t)hosts->count + 1, sizeof *hosts->entries), 0};
    struct pc_map seen = {0};
    for (int i = 0; i < hosts->count; i++) {
        const struct pc_host *host = &hosts->entries[i];
        uint64_t key = pc_hash_text(0, name_of(host));
        struct pc_host *entry = pc_map_get(&seen, key);
        if (!entry) {
            entry = &merged.entries[merged.count++];
            *entry = (struct pc_host){(char *)name_of(host), 0, host->is_here};
            pc_map_put(&seen, key, entry);
        }
        entry->slots =
            per_host ? per_host : (int)pc_min((int64_t)entry->slots + host->slots, INT_MAX);
    }
    pc_map_clear(&seen);
    return merged;
}

static int slots_in(const struct pc_hosts *hosts)
{
    int64_t slots = 0;
    for (int i = 0; i < hosts->count; i++)
        slots += hosts->entries[i].slots;
    return (int)pc_min(slots, INT_MAX);
}

int layout_room(const struct pc_hosts *hosts, int per_host)
{
    struct pc_hosts merged = merge(hosts, per_host);
    int room = slots_in(&merged);
    free(merged.entries);
    return room;
}

void layout_deal(struct pc_hosts *layout, const struct pc_hosts *hosts, int per_host, int ranks)
{
    struct pc_hosts merged = merge(hosts, per_host);
    int room = (int)pc_max(slots_in(&merged), 1), rounds = ranks / room, left = ranks % room;
    for (int i = 0; i < merged.count; i++) {
        struct pc_host block = merged.entries[i];
        int extra = (int)pc_min(block.slots, left);
        left -= extra;
        block.slots = rounds * block.slots + extra;
        if (block.slots)
            pc_hosts_add(layout, block);
    }
    free(merged.entries);
}

void layout_find(const struct pc_hosts *layout, int rank, int *local_rank, int *local_size)
{
    const struct pc_host *own = layout->entries, *end = own + layout->count;
    for (; own + 1 < end && rank >= own->slots; own++)
        rank -= own->slots;
    *local_rank = rank;
    *local_size = 0;
    for (const struct pc_host *block = layout->entries; block < end; block++)
        if (strcmp(block->name, own->name) == 0) {
            *local_rank += block < own ? block->slots : 0;
            *local_size += block->slots;
        }
}
