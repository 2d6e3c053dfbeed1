#include "runtime/cvar.h"

#include "base/error.h"
#include "base/memory.h"
#include "base/settings.h"
#include "job/job.h"
#include "object/errhandler.h"

#include <limits.h>
#include <stdio.h>
#include <string.h>

enum { TEXT_BYTES = 4096 };

/* A setting that is not listed is general, local, and fixed once the library has started. */
static const struct {
    enum pc_category category;
    bool shared; /* all ranks must give it the same value */
    bool live;   /* the library reads it afresh whenever it needs it */
} traits[PC_SETTING_COUNT] = {
    [PC_SETTING_SPIN_MICROSECONDS] = {PC_CATEGORY_GENERAL, .live = true},
    [PC_SETTING_SINGLE_COPY] = {.category = PC_CATEGORY_MESSAGES},
    [PC_SETTING_EAGER_LIMIT] = {.category = PC_CATEGORY_MESSAGES},
    [PC_SETTING_COLLECTIVE_ALGORITHM] = {PC_CATEGORY_COLLECTIVES, .shared = true, .live = true},
    [PC_SETTING_SUBFILES] = {PC_CATEGORY_FILES, .shared = true, .live = true},
    [PC_SETTING_STRIPE_SIZE] = {PC_CATEGORY_FILES, .shared = true, .live = true},
    [PC_SETTING_CONCENTRATORS] = {PC_CATEGORY_FILES, .shared = true, .live = true},
    [PC_SETTING_SUBFILE_DIR] = {PC_CATEGORY_FILES, .shared = true, .live = true},
    [PC_SETTING_CHECK] = {PC_CATEGORY_GENERAL, .shared = true},
    [PC_SETTING_TRANSPORT] = {PC_CATEGORY_GENERAL, .shared = true},
    [PC_SETTING_PRETEND_HOSTS] = {PC_CATEGORY_GENERAL, .shared = true},
};

/* Each item is a setting's id. */
static struct pc_handles handles = PC_HANDLES(0x10000000, 8, 20);

enum pc_category pc_cvar_category(int index)
{
    return traits[index].category;
}

void pc_cvars_stop(void)
{
    pc_free_tool_handles(&handles);
}

static bool exists(int64_t index)
{
    return index >= 0 && index < PC_SETTING_COUNT;
}

static uint32_t type_of(const struct pc_setting *setting)
{
    if (setting->form == PC_FORM_TEXT)
        return PC_CHAR;
    return setting->form == PC_FORM_BYTES || setting->most > INT_MAX ? PC_COUNT : PC_INT;
}

static int count_choices(const struct pc_setting *setting)
{
    int count = 0;
    while (setting->choices[count])
        count++;
    return count;
}

int pc_t_cvar_get_num(int *count)
{
    *count = PC_SETTING_COUNT;
    return 0;
}

int pc_t_cvar_get_index(const char *name, int *index)
{
    char variable[PC_SETTING_VARIABLE];
    for (int id = 0; id < PC_SETTING_COUNT; id++) {
        pc_setting_variable(id, variable);
        if (strcmp(name, variable) == 0) {
            *index = id;
            return 0;
        }
    }
    return PC_T_ERR_INVALID_NAME;
}

int pc_t_cvar_get_info(int index, struct pc_wanted_text name, int *verbosity, uint32_t *type,
                       uint32_t *enumeration, struct pc_wanted_text summary, int *binding,
                       int *scope)
{
    if (!exists(index))
        return PC_T_ERR_INVALID_INDEX;
    const struct pc_setting *setting = &pc_settings[index];
    char variable[PC_SETTING_VARIABLE];
    pc_setting_variable(index, variable);
    pc_give_text(variable, name);
    pc_give_text(setting->summary, summary);
    *verbosity = PC_T_VERBOSITY_USER_BASIC;
    *type = type_of(setting);
    *enumeration = setting->form == PC_FORM_CHOICE ? (uint32_t)index + 1 : 0;
    *binding = PC_T_BIND_NO_OBJECT;
    *scope = traits[index].shared ? PC_T_SCOPE_ALL_EQ : PC_T_SCOPE_LOCAL;
    return 0;
}

int pc_t_cvar_handle_alloc(int index, uint32_t *handle, int *count)
{
    if (!exists(index))
        return PC_T_ERR_INVALID_INDEX;
    if (pc_handles_are_full(&handles))
        return PC_T_ERR_OUT_OF_HANDLES;
    *handle = pc_handle_add(&handles, pc_clone(&index, sizeof index));
    *count = pc_settings[index].form == PC_FORM_TEXT ? TEXT_BYTES : 1;
    return 0;
}

int pc_t_cvar_handle_free(uint32_t handle)
{
    int *id = pc_handle_find(&handles, handle);
    if (!id)
        return PC_T_ERR_INVALID_HANDLE;
    free(id);
    pc_handle_remove(&handles, handle);
    return 0;
}

int pc_t_cvar_read(uint32_t handle, void *value)
{
    const int *id = pc_handle_find(&handles, handle);
    if (!id)
        return PC_T_ERR_INVALID_HANDLE;
    const struct pc_setting *setting = &pc_settings[*id];
    if (type_of(setting) == PC_CHAR)
        sprintf(value, "%.*s", TEXT_BYTES - 1, setting->text);
    else if (type_of(setting) == PC_INT)
        *(int *)value = (int)setting->value;
    else
        *(int64_t *)value = setting->value;
    return 0;
}

static int write_text(int id, const char *text)
{
    /* The first value may be a literal, so it is kept and never freed. */
    static const char *first[PC_SETTING_COUNT];
    if (strnlen(text, TEXT_BYTES) == TEXT_BYTES)
        return pc_fail(PC_T_ERR_INVALID, "buf holds more than %d characters.", TEXT_BYTES - 1);
    if (first[id])
        free((char *)pc_settings[id].text);
    else
        first[id] = pc_settings[id].text;
    pc_settings[id].text = pc_clone_string(text);
    return 0;
}

static int write_number(struct pc_setting *setting, int64_t number)
{
    int64_t most = setting->form == PC_FORM_CHOICE ? count_choices(setting) - 1 : setting->most;
    if (number < setting->least || number > most)
        return pc_fail(PC_T_ERR_INVALID, "buf holds %lld, and %s must be from %lld to %lld.",
                       (long long)number, setting->name, (long long)setting->least,
                       (long long)most);
    setting->value = number;
    return 0;
}

static int write_setting(int id, const void *value)
{
    struct pc_setting *setting = &pc_settings[id];
    if (pc_self.job && !traits[id].live)
        return pc_fail(PC_T_ERR_CVAR_SET_NEVER, "%s can be set only before MPI starts.",
                       setting->name);
    if (type_of(setting) == PC_CHAR)
        return write_text(id, value);
    return write_number(setting,
                        type_of(setting) == PC_INT ? *(const int *)value : *(const int64_t *)value);
}

int pc_t_cvar_write(uint32_t handle, const void *value)
{
    const int *id = pc_handle_find(&handles, handle);
    if (!id)
        return PC_T_ERR_INVALID_HANDLE;
    int error = write_setting(*id, value);
    if (error)
        pc_error_remember(error, "MPI_T_cvar_write");
    return error;
}

static const struct pc_setting *find_enumeration(uint32_t enumeration)
{
    int64_t id = (int64_t)enumeration - 1;
    return exists(id) && pc_settings[id].form == PC_FORM_CHOICE ? &pc_settings[id] : NULL;
}

int pc_t_enum_get_info(uint32_t enumeration, int *count, struct pc_wanted_text name)
{
    const struct pc_setting *setting = find_enumeration(enumeration);
    if (!setting)
        return PC_T_ERR_INVALID_HANDLE;
    *count = count_choices(setting);
    pc_give_text(setting->name, name);
    return 0;
}

int pc_t_enum_get_item(uint32_t enumeration, int index, int *value, struct pc_wanted_text name)
{
    const struct pc_setting *setting = find_enumeration(enumeration);
    if (!setting)
        return PC_T_ERR_INVALID_HANDLE;
    if (index < 0 || index >= count_choices(setting))
        return PC_T_ERR_INVALID_INDEX;
    *value = index;
    pc_give_text(setting->choices[index], name);
    return 0;
}
