#include "object/errcode.h"

#include "base/error.h"
#include "base/memory.h"

#include <stdio.h>
#include <string.h>

/* The texts are arrays, so that loading the library relocates nothing here. */
struct standard_class {
    int code;
    char name[32], text[60];
};

#define CLASS(name, text)             \
    {                                 \
        PC_##name, "MPI_" #name, text \
    }

static const struct standard_class standard_classes[] = {
    CLASS(SUCCESS, "No error"),
    CLASS(ERR_BUFFER, "Invalid buffer"),
    CLASS(ERR_COUNT, "Invalid count"),
    CLASS(ERR_TYPE, "Invalid datatype"),
    CLASS(ERR_TAG, "Invalid tag"),
    CLASS(ERR_COMM, "Invalid communicator"),
    CLASS(ERR_RANK, "Invalid rank"),
    CLASS(ERR_REQUEST, "Invalid request"),
    CLASS(ERR_ROOT, "Invalid root"),
    CLASS(ERR_GROUP, "Invalid group"),
    CLASS(ERR_OP, "Invalid operation"),
    CLASS(ERR_TOPOLOGY, "Invalid topology"),
    CLASS(ERR_DIMS, "Invalid dimensions"),
    CLASS(ERR_ARG, "Invalid argument"),
    CLASS(ERR_UNKNOWN, "Unknown error"),
    CLASS(ERR_TRUNCATE, "Message truncated"),
    CLASS(ERR_OTHER, "Error of no other class"),
    CLASS(ERR_INTERN, "Internal error"),
    CLASS(ERR_PENDING, "Request still pending"),
    CLASS(ERR_IN_STATUS, "See the error in each status"),
    CLASS(ERR_ACCESS, "Permission denied"),
    CLASS(ERR_AMODE, "Invalid access mode"),
    CLASS(ERR_ASSERT, "Invalid assertion"),
    CLASS(ERR_BAD_FILE, "Invalid file name"),
    CLASS(ERR_BASE, "Invalid base address"),
    CLASS(ERR_CONVERSION, "Data conversion failed"),
    CLASS(ERR_DISP, "Invalid displacement"),
    CLASS(ERR_DUP_DATAREP, "Data representation already registered"),
    CLASS(ERR_FILE_EXISTS, "File exists"),
    CLASS(ERR_FILE_IN_USE, "File in use"),
    CLASS(ERR_FILE, "Invalid file handle"),
    CLASS(ERR_INFO_KEY, "Invalid info key"),
    CLASS(ERR_INFO_NOKEY, "No such info key"),
    CLASS(ERR_INFO_VALUE, "Invalid info value"),
    CLASS(ERR_INFO, "Invalid info object"),
    CLASS(ERR_IO, "Input or output failed"),
    CLASS(ERR_KEYVAL, "Invalid attribute key"),
    CLASS(ERR_LOCKTYPE, "Invalid lock type"),
    CLASS(ERR_NAME, "No such service name"),
    CLASS(ERR_NO_MEM, "Out of memory"),
    CLASS(ERR_NOT_SAME, "Arguments differ between ranks"),
    CLASS(ERR_NO_SPACE, "No space left"),
    CLASS(ERR_NO_SUCH_FILE, "No such file"),
    CLASS(ERR_PORT, "Invalid port"),
    CLASS(ERR_QUOTA, "Quota exceeded"),
    CLASS(ERR_READ_ONLY, "Read-only file or file system"),
    CLASS(ERR_RMA_ATTACH, "Memory cannot be attached"),
    CLASS(ERR_RMA_CONFLICT, "Conflicting accesses to a window"),
    CLASS(ERR_RMA_RANGE, "Access outside the window"),
    CLASS(ERR_RMA_SHARED, "Memory cannot be shared"),
    CLASS(ERR_RMA_SYNC, "Wrong synchronization of a window"),
    CLASS(ERR_SERVICE, "Invalid service name"),
    CLASS(ERR_SIZE, "Invalid size"),
    CLASS(ERR_SPAWN, "Processes could not be started"),
    CLASS(ERR_UNSUPPORTED_DATAREP, "Unsupported data representation"),
    CLASS(ERR_UNSUPPORTED_OPERATION, "Unsupported operation"),
    CLASS(ERR_WIN, "Invalid window"),
    CLASS(ERR_RMA_FLAVOR, "Wrong flavor of window"),
    CLASS(ERR_PROC_ABORTED, "A process has aborted"),
    CLASS(ERR_VALUE_TOO_LARGE, "Value too large to store"),
    CLASS(ERR_SESSION, "Invalid session"),
    CLASS(ERR_ERRHANDLER, "Invalid error handler"),
    CLASS(ERR_ABI, "Error in setting up the ABI"),
    CLASS(T_ERR_CANNOT_INIT, "The tools interface cannot start"),
    CLASS(T_ERR_NOT_ACCESSIBLE, "Not accessible now"),
    CLASS(T_ERR_NOT_INITIALIZED, "The tools interface has not been started"),
    CLASS(T_ERR_NOT_SUPPORTED, "Not supported by the tools interface"),
    CLASS(T_ERR_MEMORY, "Out of memory in the tools interface"),
    CLASS(T_ERR_INVALID, "Invalid argument to the tools interface"),
    CLASS(T_ERR_INVALID_INDEX, "Invalid index"),
    CLASS(T_ERR_INVALID_ITEM, "Invalid item of an enumeration"),
    CLASS(T_ERR_INVALID_SESSION, "Invalid performance session"),
    CLASS(T_ERR_INVALID_HANDLE, "Invalid handle of the tools interface"),
    CLASS(T_ERR_INVALID_NAME, "No variable or category has that name"),
    CLASS(T_ERR_OUT_OF_HANDLES, "No handle is left"),
    CLASS(T_ERR_OUT_OF_SESSIONS, "No performance session is left"),
    CLASS(T_ERR_CVAR_SET_NOT_NOW, "The control variable cannot be set now"),
    CLASS(T_ERR_CVAR_SET_NEVER, "The control variable can no longer be set"),
    CLASS(T_ERR_PVAR_NO_WRITE, "The performance variable is read-only"),
    CLASS(T_ERR_PVAR_NO_STARTSTOP, "The performance variable cannot be started or stopped"),
    CLASS(T_ERR_PVAR_NO_ATOMIC, "The performance variable cannot be read and reset at once"),
    CLASS(ERR_LASTCODE, "Last predefined error code"),
};

enum { FIRST_USER_CODE = 0x40000000 };

struct user_code {
    int class; /* its own number if it is a class, and 0 once it is removed */
    int codes; /* of a class: how many it has */
    char *text;
};

/* The last one is in use. So ranks that add and remove in the same order get the same numbers. */
static struct user_code *user_codes;
static int user_count, user_capacity;

static const struct standard_class *standard_class(int code)
{
    for (size_t i = 0; i < PC_COUNT_OF(standard_classes); i++)
        if (standard_classes[i].code == code)
            return &standard_classes[i];
    return NULL;
}

static struct user_code *user_code(int code)
{
    if (code < FIRST_USER_CODE || code - FIRST_USER_CODE >= user_count)
        return NULL;
    struct user_code *user = &user_codes[code - FIRST_USER_CODE];
    return user->class ? user : NULL;
}

static struct user_code *user_class(int code)
{
    struct user_code *user = user_code(code);
    return user && user->class == code ? user : NULL;
}

/* -1 if there is no such code. */
static int class_of(int code)
{
    if (standard_class(code))
        return code;
    pc_anytime_lock();
    const struct user_code *user = user_code(code);
    int class = user ? user->class : -1;
    pc_anytime_unlock();
    return class;
}

bool pc_error_is_known(int code)
{
    return class_of(code) >= 0;
}

const char *pc_error_name(int code)
{
    const struct standard_class *standard = standard_class(code);
    return standard ? standard->name : NULL;
}

void pc_error_text(int code, char *text)
{
    const struct standard_class *standard = standard_class(code);
    pc_anytime_lock();
    const struct user_code *user = user_code(code);
    const char *found = standard ? standard->text : user ? user->text : NULL;
    sprintf(text, "%s", found ? found : "");
    pc_anytime_unlock();
}

int pc_error_last_used(void)
{
    pc_anytime_lock();
    int code = FIRST_USER_CODE + user_count - 1;
    while (code >= FIRST_USER_CODE && !user_class(code))
        code--;
    pc_anytime_unlock();
    return code >= FIRST_USER_CODE ? code : 0;
}

int pc_error_class(int code, int *class)
{
    int found = class_of(code);
    if (found < 0)
        return pc_fail(PC_ERR_ARG, "errorcode is %d, which is no error code.", code);
    *class = found;
    return 0;
}

static int append(int class)
{
    if (user_count == user_capacity) {
        user_capacity = user_capacity ? 2 * user_capacity : 16;
        user_codes = pc_resize(user_codes, (size_t)user_capacity, sizeof *user_codes);
    }
    user_codes[user_count] = (struct user_code){.class = class};
    return FIRST_USER_CODE + user_count++;
}

int pc_add_error_class(int *class)
{
    pc_anytime_lock();
    *class = append(FIRST_USER_CODE + user_count);
    pc_anytime_unlock();
    return 0;
}

int pc_add_error_code(int class, int *code)
{
    pc_anytime_lock();
    struct user_code *user = user_class(class);
    bool exists = user || (class != PC_SUCCESS && standard_class(class));
    if (user)
        user->codes++;
    if (exists)
        *code = append(class);
    pc_anytime_unlock();
    return exists ? 0 : pc_fail(PC_ERR_ARG, "errorclass is %d, which is no error class.", class);
}

static int not_added(int code)
{
    return pc_fail(PC_ERR_ARG, "errorcode is %d, which is not one that the program added.", code);
}

int pc_add_error_string(int code, const char *text)
{
    if (strlen(text) >= PC_MAX_ERROR_STRING)
        return pc_fail(PC_ERR_ARG, "string has %zu characters, and may have at most %d.",
                       strlen(text), PC_MAX_ERROR_STRING - 1);
    pc_anytime_lock();
    struct user_code *user = user_code(code);
    if (user) {
        free(user->text);
        user->text = pc_clone_string(text);
    }
    pc_anytime_unlock();
    return user ? 0 : not_added(code);
}

static int remove_string(int code)
{
    struct user_code *user = user_code(code);
    if (!user)
        return not_added(code);
    if (!user->text)
        return pc_fail(PC_ERR_ARG, "errorcode is %d, which has no string.", code);
    free(user->text);
    user->text = NULL;
    return 0;
}

static int vacate(struct user_code *user, const char *argument, int code)
{
    if (user->text)
        return pc_fail(PC_ERR_ARG, "%s is %d, which still has a string. Remove that first.",
                       argument, code);
    user->class = 0;
    while (user_count && !user_codes[user_count - 1].class)
        user_count--;
    return 0;
}

static int remove_code(int code)
{
    struct user_code *user = user_code(code);
    if (!user)
        return not_added(code);
    if (user->class == code)
        return pc_fail(PC_ERR_ARG, "errorcode is %d, a class. Call MPI_Remove_error_class.", code);
    struct user_code *class = user_class(user->class);
    int error = vacate(user, "errorcode", code);
    if (!error && class)
        class->codes--;
    return error;
}

static int remove_class(int class)
{
    struct user_code *user = user_class(class);
    if (!user)
        return pc_fail(PC_ERR_ARG, "errorclass is %d, which is no class that the program added.",
                       class);
    if (user->codes)
        return pc_fail(PC_ERR_ARG, "errorclass is %d, which still has %d codes. Remove them first.",
                       class, user->codes);
    return vacate(user, "errorclass", class);
}

static int locked(int (*action)(int code), int code)
{
    pc_anytime_lock();
    int error = action(code);
    pc_anytime_unlock();
    return error;
}

int pc_remove_error_string(int code)
{
    return locked(remove_string, code);
}

int pc_remove_error_code(int code)
{
    return locked(remove_code, code);
}

int pc_remove_error_class(int class)
{
    return locked(remove_class, class);
}
