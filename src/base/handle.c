#include "base/handle.h"

#include "base/memory.h"

uint32_t pc_handle_add_new_slot(struct pc_handles *table, void *item)
{
    uint32_t index = table->slots;
    if (index > table->index_mask)
        return 0;
    if (!table->chunks)
        table->chunks =
            pc_alloc_array(table->index_mask / PC_HANDLE_CHUNK + 1, sizeof *table->chunks);
    if (index % PC_HANDLE_CHUNK == 0)
        table->chunks[index / PC_HANDLE_CHUNK] =
            pc_resize(NULL, PC_HANDLE_CHUNK, sizeof **table->chunks);
    struct pc_handle_slot *slot = pc_handle_slot(table, index);
    *slot = (struct pc_handle_slot){.item = item, .handle = table->prefix | index};
    table->slots++;
    return slot->handle;
}
