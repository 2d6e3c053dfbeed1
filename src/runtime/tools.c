#include "runtime/tools.h"

#include "base/settings.h"
#include "object/errhandler.h"
#include "object/info.h"
#include "runtime/cvar.h"
#include "runtime/pvar.h"
#include "runtime/runtime.h"

#include <stdlib.h>
#include <string.h>

static const struct {
    const char *name, *summary;
} categories[PC_CATEGORIES] = {
    [PC_CATEGORY_GENERAL] = {"general", "What concerns the whole library."},
    [PC_CATEGORY_MESSAGES] = {"messages", "Point-to-point messages, their queues and protocols."},
    [PC_CATEGORY_COLLECTIVES] = {"collectives", "Collective operations."},
    [PC_CATEGORY_FILES] = {"files", "Files, subfiles and concentrators."},
};

static int starts;

void pc_give_text(const char *text, struct pc_wanted_text wanted)
{
    if (wanted.length)
        pc_give_string(text, wanted.buffer, wanted.length);
}

void pc_free_tool_handles(struct pc_handles *table)
{
    for (uint32_t i = 0; i < table->slots; i++) {
        struct pc_handle_slot *slot = pc_handle_slot(table, i);
        if (slot->item) {
            free(slot->item);
            pc_handle_remove(table, slot->handle);
        }
    }
}

int pc_t_init_thread(int required, int *provided)
{
    if (pc_runtime_load_settings()) {
        pc_error_remember(PC_T_ERR_CANNOT_INIT, "MPI_T_init_thread");
        return PC_T_ERR_CANNOT_INIT;
    }
    starts++;
    *provided = required;
    return 0;
}

int pc_t_finalize(void)
{
    if (--starts == 0) {
        pc_cvars_stop();
        pc_pvars_stop();
    }
    return 0;
}

int pc_t_check_started(void)
{
    return starts ? 0 : PC_T_ERR_NOT_INITIALIZED;
}

static int check_index(int index)
{
    return index >= 0 && index < PC_CATEGORIES ? 0 : PC_T_ERR_INVALID_INDEX;
}

/* Lists as many of the category's variables as there is room for, and counts them all. */
static int list(int index, int variables, enum pc_category (*category_of)(int), int room,
                int *indices)
{
    int count = 0;
    for (int i = 0; i < variables; i++)
        if ((int)category_of(i) == index && count++ < room)
            indices[count - 1] = i;
    return count;
}

int pc_t_category_get_num(int *count)
{
    *count = PC_CATEGORIES;
    return 0;
}

int pc_t_category_changed(int *stamp)
{
    *stamp = 0;
    return 0;
}

int pc_t_category_get_index(const char *name, int *index)
{
    for (int i = 0; i < PC_CATEGORIES; i++)
        if (strcmp(name, categories[i].name) == 0) {
            *index = i;
            return 0;
        }
    return PC_T_ERR_INVALID_NAME;
}

int pc_t_category_get_info(int index, struct pc_wanted_text name, struct pc_wanted_text summary,
                           int *cvars, int *pvars, int *subcategories)
{
    int error = check_index(index);
    if (error)
        return error;
    pc_give_text(categories[index].name, name);
    pc_give_text(categories[index].summary, summary);
    *cvars = list(index, PC_SETTING_COUNT, pc_cvar_category, 0, NULL);
    *pvars = list(index, pc_pvar_count(), pc_pvar_category, 0, NULL);
    *subcategories = 0;
    return 0;
}

int pc_t_category_get_cvars(int index, int room, int *indices)
{
    list(index, PC_SETTING_COUNT, pc_cvar_category, room, indices);
    return check_index(index);
}

int pc_t_category_get_pvars(int index, int room, int *indices)
{
    list(index, pc_pvar_count(), pc_pvar_category, room, indices);
    return check_index(index);
}

/* No category has another inside it. */
int pc_t_category_get_categories(int index, int room, int *indices)
{
    (void)room, (void)indices;
    return check_index(index);
}

/* The library has no event types. */
int pc_t_category_get_events(int index, int room, int *indices)
{
    (void)room, (void)indices;
    return check_index(index);
}

int pc_t_category_get_num_events(int index, int *count)
{
    *count = 0;
    return check_index(index);
}
