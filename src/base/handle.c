#include "base/handle.h"

#include "base/memory.h"

enum { FIRST_SLOTS = 64 };

uint32_t pc_handle_add_new_slot(struct pc_handles *table, void *item)
{
    uint32_t index = table->slots;
    if (index > table->index_mask)
        return 0;
    bool is_power_of_two = (index & (index - 1)) == 0;
    if (index == 0 || (index >= FIRST_SLOTS && is_power_of_two))
        table->array =
            pc_resize(table->array, index ? 2 * (size_t)index : FIRST_SLOTS, sizeof *table->array);
    struct pc_handle_slot *slot = pc_handle_slot(table, index);
    *slot = (struct pc_handle_slot){.item = item, .handle = table->prefix | index};
    table->slots++;
    return slot->handle;
}
