// helper
// file-tool put FILE TEXT | add FILE TEXT | get FILE | delete FILE | discard FILE
//         | during FILE COMMAND | emptying FILE COMMAND | skip FILE CALL
// With ONLY=read or ONLY=write, the file is opened just for that.
// With PAUSE_AFTER=ENDING, the rank that opens a file whose name ends so makes a folder "paused",
// and waits until that is removed.
#undef _FORTIFY_SOURCE /* which would define `open` too */
#include "files.h"

#include <fcntl.h>
#include <stdarg.h>
#include <sys/stat.h>
#include <unistd.h>

static char text[1 << 20];

static bool ends_with(const char *path, const char *ending)
{
    return strlen(path) >= strlen(ending) &&
           strcmp(path + strlen(path) - strlen(ending), ending) == 0;
}

int open(const char *path, int flags, ...)
{
    va_list rest;
    va_start(rest, flags);
    bool has_mode = (flags & O_CREAT) || (flags & O_TMPFILE) == O_TMPFILE;
    int fd = openat(AT_FDCWD, path, flags, has_mode ? va_arg(rest, mode_t) : 0);
    va_end(rest);
    const char *ending = getenv("PAUSE_AFTER");
    if (fd >= 0 && ending && ends_with(path, ending)) {
        CHECK_EQ(mkdir("paused", 0700), 0);
        while (access("paused", F_OK) == 0)
            usleep(1000);
    }
    return fd;
}

static void skip_on_last_rank(MPI_File file, const char *call)
{
    if (world_rank() == world_size() - 1)
        MPI_Barrier(MPI_COMM_WORLD);
    else if (strcmp(call, "set_size") == 0)
        MPI_File_set_size(file, 0);
    else
        MPI_File_write_all(file, text, 1, MPI_CHAR, MPI_STATUS_IGNORE);
}

static bool is(const char *word, const char *wanted)
{
    return word && strcmp(word, wanted) == 0;
}

static int amode_for(const char *verb)
{
    if (is(verb, "get") || is(getenv("ONLY"), "read"))
        return MPI_MODE_RDONLY;
    if (is(getenv("ONLY"), "write"))
        return MPI_MODE_CREATE | MPI_MODE_WRONLY;
    return is(verb, "discard") ? SCRATCH_FILE : NEW_FILE;
}

static int act(const char *verb, const char *name, const char *argument)
{
    MPI_Status status;
    if (is(verb, "delete"))
        return world_rank() == 0 ? MPI_File_delete(name, MPI_INFO_NULL) : MPI_SUCCESS;
    bool leads = world_rank() == world_size() - 1;
    MPI_File file = open_file(name, amode_for(verb), "");
    if (is(verb, "put") || is(verb, "emptying"))
        MPI_File_set_size(file, 0);
    if (is(verb, "get") && leads) {
        MPI_File_read(file, text, sizeof text, MPI_CHAR, &status);
        fwrite(text, 1, (size_t)count_in(&status, MPI_CHAR), stdout);
    } else if (is(verb, "during") || is(verb, "emptying")) {
        CHECK_EQ(system(argument), 0);
    } else if (is(verb, "skip")) {
        skip_on_last_rank(file, argument);
    } else if ((is(verb, "put") || is(verb, "add")) && leads) {
        MPI_File_write_at(file, size_of(file), argument, (int)strlen(argument), MPI_CHAR, &status);
    }
    return MPI_File_close(&file);
}

int main(int argc, char **argv)
{
    CHECK(argc >= 3);
    MPI_Init(NULL, NULL);
    CHECK_ERROR(act(argv[1], argv[2], argc > 3 ? argv[3] : ""), MPI_SUCCESS, "");
    MPI_Finalize();
    return 0;
}
