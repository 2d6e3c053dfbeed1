#include "file/config.h"

#include "base/memory.h"
#include "base/settings.h"
#include "parcell/constants.h"

#include <errno.h>
#include <fcntl.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define BLANKS " \t"
#define BYTE_ORDER_MARK "\xef\xbb\xbf"

/* The largest that the library writes is about 1 MiB. */
enum { LARGEST_CONFIG = 16 << 20 };

enum key { STRIPE_SIZE, AGGREGATORS, SUBFILES, STUB, FORMAT, BIRTH, FOLDER, KEYS };

static const char *const key_names[KEYS] = {
    [STRIPE_SIZE] = "stripe_size", [AGGREGATORS] = "aggregator_count",
    [SUBFILES] = "subfile_count",  [STUB] = "hdf5_file",
    [FORMAT] = "parcell_format",   [BIRTH] = "parcell_stub_birth",
    [FOLDER] = "subfile_dir",
};

struct parser {
    const char *path;
    char *rest;
    int line;
    const char *values[KEYS];
};

PC_PRINTF(2, 3) static void describe_damage(const struct parser *parser, const char *format, ...)
{
    char reason[PC_ERROR_TEXT];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(reason, sizeof reason, format, arguments);
    va_end(arguments);
    pc_describe_failure("the config \"%s\" is damaged: %s.", pc_path_shown(parser->path), reason);
}

#define damaged(...) (describe_damage(__VA_ARGS__), PC_ERR_IO)

static char *trimmed(char *text)
{
    text += strspn(text, BLANKS);
    for (size_t end = strlen(text); end && strchr(BLANKS, text[end - 1]); end--)
        text[end - 1] = '\0';
    return text;
}

/* The next line that is not blank, or NULL. */
static char *next_line(struct parser *parser)
{
    while (*parser->rest) {
        char *line = parser->rest, *end = line + strcspn(line, "\r\n");
        parser->rest = end + (end[0] == '\r' && end[1] == '\n' ? 2 : *end != '\0');
        parser->line++;
        *end = '\0';
        line = trimmed(line);
        if (*line)
            return line;
    }
    return NULL;
}

static int read_pair(struct parser *parser, char *line)
{
    char *equals = strchr(line, '=');
    if (!equals)
        return damaged(parser, "line %d is \"%.40s\", and should be KEY=VALUE", parser->line, line);
    *equals = '\0';
    const char *name = trimmed(line);
    for (enum key key = 0; key < KEYS; key++) {
        if (strcmp(name, key_names[key]) != 0)
            continue;
        if (parser->values[key])
            return damaged(parser, "line %d gives %s again", parser->line, name);
        parser->values[key] = trimmed(equals + 1);
    }
    return 0;
}

/* Goes on after a bad line, which a later format may allow, to find the version. */
static int read_pairs(struct parser *parser)
{
    int error = 0;
    for (char *line; !parser->values[FOLDER] && (line = next_line(parser));) {
        int refused = read_pair(parser, line);
        error = refused ? refused : error;
    }
    return error;
}

static int read_number(const struct parser *parser, enum key key, int64_t most, int64_t *number)
{
    const char *text = parser->values[key];
    char *end;
    if (!text)
        return damaged(parser, "it has no %s", key_names[key]);
    errno = 0;
    *number = strtoll(text, &end, 10);
    if (errno || *end || *number < 1 || *number > most)
        return damaged(parser, "%s is \"%.40s\", and should be from 1 to %lld", key_names[key],
                       text, (long long)most);
    return 0;
}

static int read_text(const struct parser *parser, enum key key, char *text, size_t room)
{
    const char *value = parser->values[key];
    if (!value || !*value)
        return damaged(parser, "it has no %s", key_names[key]);
    if (strlen(value) >= room)
        return damaged(parser, "%s is longer than %zu bytes", key_names[key], room - 1);
    memcpy(text, value, strlen(value) + 1);
    return 0;
}

static int check_format(const struct parser *parser)
{
    int64_t format = 1;
    int error = parser->values[FORMAT] ? read_number(parser, FORMAT, INT64_MAX, &format) : 0;
    if (error || format <= PC_CONFIG_FORMAT)
        return error;
    return pc_fail(PC_ERR_UNSUPPORTED_OPERATION,
                   "the config \"%s\" has format %lld, and this release reads up to format %d. "
                   "Use a newer Parcell.",
                   pc_path_shown(parser->path), (long long)format, PC_CONFIG_FORMAT);
}

static int read_values(const struct parser *parser, struct pc_config *config)
{
    struct pc_striping *striping = &config->striping;
    int64_t count = 0, concentrators = 1;
    int error = read_number(parser, STRIPE_SIZE, pc_settings[PC_SETTING_STRIPE_SIZE].most,
                            &striping->stripe_size);
    if (!error)
        error = read_number(parser, SUBFILES, pc_settings[PC_SETTING_SUBFILES].most, &count);
    if (!error && parser->values[AGGREGATORS])
        error = read_number(parser, AGGREGATORS, INT_MAX, &concentrators);
    if (!error)
        error = read_text(parser, STUB, config->stub, sizeof config->stub);
    if (!error && parser->values[BIRTH])
        error = read_text(parser, BIRTH, config->birth, sizeof config->birth);
    if (!error)
        error = read_text(parser, FOLDER, striping->folder, sizeof striping->folder);
    striping->count = (int)count;
    config->concentrators = (int)concentrators;
    return error;
}

/* A stem has no slash, so a config can name nothing but subfiles in one folder. */
static void take_stem(struct pc_striping *striping, const char *first_name)
{
    char ending[PATH_MAX];
    pc_striping_name(striping, 0, ending);
    int64_t length = (int64_t)strlen(first_name) - (int64_t)strlen(ending);
    if (length > 0 && length <= NAME_MAX && !strchr(first_name, '/'))
        memcpy(striping->stem, first_name, (size_t)length);
}

static int read_names(struct parser *parser, struct pc_striping *striping)
{
    int listed = 0;
    for (const char *line; (line = next_line(parser)); listed++) {
        char name[PATH_MAX];
        if (listed == 0)
            take_stem(striping, line);
        pc_striping_name(striping, listed, name);
        if (listed >= striping->count || !*striping->stem || strcmp(line, name) != 0)
            return damaged(parser, "line %d is \"%.60s\", which does not name subfile %d of %d",
                           parser->line, line, listed + 1, striping->count);
    }
    if (listed < striping->count)
        return damaged(parser, "it names %d of %d subfiles", listed, striping->count);
    return 0;
}

int pc_config_parse(struct pc_config *config, char *text, size_t length, const char *path)
{
    struct parser parser = {.path = path, .rest = text};
    *config = (struct pc_config){0};
    text[length] = '\0';
    if (strlen(text) < length)
        return damaged(&parser, "it holds a zero byte, and should be plain text, not UTF-16");
    if (strncmp(text, BYTE_ORDER_MARK, strlen(BYTE_ORDER_MARK)) == 0)
        parser.rest += strlen(BYTE_ORDER_MARK);
    int bad_line = read_pairs(&parser), error = check_format(&parser);
    if (error || bad_line)
        return error ? error : bad_line;
    error = read_values(&parser, config);
    return error ? error : read_names(&parser, &config->striping);
}

static int read_open(struct pc_config *config, int fd, const char *path)
{
    struct stat status;
    if (fstat(fd, &status) != 0)
        return pc_fail_on_path(errno, "read", path);
    if (status.st_size > LARGEST_CONFIG)
        return damaged(&(struct parser){.path = path}, "it is over %d bytes long", LARGEST_CONFIG);
    char *text = pc_alloc((size_t)status.st_size + 1);
    int64_t length = pc_move_bytes(fd, PC_READING, text, status.st_size, 0);
    int error = length < 0 ? pc_fail_on_path((int)-length, "read", path)
                           : pc_config_parse(config, text, (size_t)length, path);
    free(text);
    return error;
}

int pc_config_read(struct pc_config *config, const char *path)
{
    int fd = open(path, O_RDONLY | O_NONBLOCK | O_CLOEXEC);
    if (fd < 0)
        return pc_fail_on_path(errno, "open", path);
    int error = read_open(config, fd, path);
    close(fd);
    return error;
}

/* HDF5's keys keep HDF5's order, and h5fuse wants the folder last. */
static bool print(const struct pc_config *config, int fd)
{
    const struct pc_striping *striping = &config->striping;
    bool printed =
        dprintf(fd, "%s=%lld\n%s=%d\n%s=%d\n%s=%s\n%s=%d\n", key_names[STRIPE_SIZE],
                (long long)striping->stripe_size, key_names[AGGREGATORS], config->concentrators,
                key_names[SUBFILES], striping->count, key_names[STUB], config->stub,
                key_names[FORMAT], PC_CONFIG_FORMAT) > 0 &&
        (!*config->birth || dprintf(fd, "%s=%s\n", key_names[BIRTH], config->birth) > 0) &&
        dprintf(fd, "%s=%s\n", key_names[FOLDER], striping->folder) > 0;
    for (int subfile = 0; printed && subfile < striping->count; subfile++) {
        char name[PATH_MAX];
        pc_striping_name(striping, subfile, name);
        printed = dprintf(fd, "%s\n", name) > 0;
    }
    return printed;
}

static int check_names(const struct pc_config *config)
{
    const char *names[] = {config->stub, config->striping.folder, config->striping.stem};
    for (size_t i = 0; i < PC_COUNT_OF(names); i++) {
        const char *name = names[i];
        if (strpbrk(name, "\r\n") || strchr(BLANKS, name[0]) ||
            strchr(BLANKS, name[strlen(name) - 1]))
            return pc_fail(PC_ERR_BAD_FILE,
                           "\"%s\" holds a line break, or starts or ends with a space, which the "
                           "config of a subfiled file cannot record.",
                           pc_path_shown(name));
    }
    return 0;
}

int pc_config_write(const struct pc_config *config, const char *path, mode_t permissions)
{
    struct pc_draft draft;
    int error = check_names(config);
    if (error || (error = pc_draft_start(&draft, path, permissions)))
        return error;
    error = print(config, draft.fd) ? 0 : pc_fail_on_path(errno, "write", path);
    return pc_draft_finish(&draft, path, error);
}
