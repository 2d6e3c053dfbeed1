#include "file/hints.h"

#include "base/settings.h"
#include "file/coverage.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

#define WINDOW_KEY "cb_buffer_size"

enum { WINDOW_PER_HOST = 1 << 20, LARGEST_WINDOW = 64 << 20 };

struct key {
    char text[PC_SETTING_VARIABLE];
};

static struct key key_of(enum pc_setting_id id)
{
    struct key key;
    snprintf(key.text, sizeof key.text, "parcell_%s", pc_settings[id].name);
    return key;
}

static int read_setting(const struct pc_info *info, enum pc_setting_id id, int64_t *value)
{
    struct key key = key_of(id);
    const char *text = pc_info_lookup(info, key.text);
    *value = pc_setting(id);
    if (text && !pc_setting_parse(id, text, value))
        return pc_fail(PC_ERR_INFO_VALUE, "the hint %s: %s", key.text, pc_failure());
    return 0;
}

static int64_t standard_hint(const struct pc_info *info, const char *key, int base, int64_t usual)
{
    const char *text = pc_info_lookup(info, key);
    char *end;
    int64_t value = text ? strtoll(text, &end, base) : 0;
    return value > 0 && !end[strspn(end, " ")] ? value : usual;
}

const char *pc_hinted_folder(const struct pc_info *info)
{
    struct key key = key_of(PC_SETTING_SUBFILE_DIR);
    const char *folder = pc_info_lookup(info, key.text);
    return folder ? folder : pc_settings[PC_SETTING_SUBFILE_DIR].text;
}

int pc_hints_read(struct pc_hints *hints, const struct pc_info *info, int hosts)
{
    int64_t count = 0, concentrators = 0;
    int64_t usual = (int64_t)hosts * WINDOW_PER_HOST;
    int64_t window = pc_min(standard_hint(info, WINDOW_KEY, 10, usual), LARGEST_WINDOW);
    *hints = (struct pc_hints){
        .window_size = pc_round_up(window, PC_COVERAGE_PAGE),
        .permissions = (mode_t)standard_hint(info, "file_perm", 8, DEFFILEMODE) & ACCESSPERMS};
    pc_path_print(hints->striping.folder, "%s", pc_hinted_folder(info));
    int error = read_setting(info, PC_SETTING_SUBFILES, &count);
    if (!error)
        error = read_setting(info, PC_SETTING_STRIPE_SIZE, &hints->striping.stripe_size);
    if (!error)
        error = read_setting(info, PC_SETTING_CONCENTRATORS, &concentrators);
    hints->striping.count = (int)count;
    hints->concentrators = (int)concentrators;
    return error;
}

static bool striping_is_sound(const struct pc_striping *striping)
{
    return striping->count > 0 && striping->count <= pc_settings[PC_SETTING_SUBFILES].most &&
           striping->stripe_size > 0 &&
           striping->stripe_size <= pc_settings[PC_SETTING_STRIPE_SIZE].most &&
           memchr(striping->stem, 0, sizeof striping->stem) && !strchr(striping->stem, '/');
}

bool pc_hints_are_sound(const struct pc_hints *hints)
{
    const struct pc_striping *striping = &hints->striping;
    return hints->window_size > 0 && hints->window_size <= LARGEST_WINDOW &&
           hints->window_size % PC_COVERAGE_PAGE == 0 && hints->concentrators >= 0 &&
           memchr(striping->folder, 0, sizeof striping->folder) &&
           (striping->count == 0 || striping_is_sound(striping));
}

static void report_number(struct pc_info *info, enum pc_setting_id id, int64_t value)
{
    struct key key = key_of(id);
    pc_info_print(info, key.text, "%lld", (long long)value);
}

static void report_path(struct pc_info *info, const char *key, const char *path)
{
    if (strlen(path) < PC_MAX_INFO_VAL)
        pc_info_put(info, key, path);
}

struct pc_info *pc_hints_report(const struct pc_hints *in_effect, const char *name)
{
    struct pc_info *info = pc_info_new();
    struct key folder_key = key_of(PC_SETTING_SUBFILE_DIR);
    report_path(info, "filename", name);
    pc_info_print(info, WINDOW_KEY, "%lld", (long long)in_effect->window_size);
    report_number(info, PC_SETTING_CONCENTRATORS, in_effect->concentrators);
    report_number(info, PC_SETTING_SUBFILES, in_effect->striping.count);
    if (in_effect->striping.count) {
        report_number(info, PC_SETTING_STRIPE_SIZE, in_effect->striping.stripe_size);
        report_path(info, folder_key.text, in_effect->striping.folder);
    }
    return info;
}
