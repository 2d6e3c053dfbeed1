/* What the tests of files share. */
#pragma once

#include "check.h"

#include <fcntl.h>
#include <glob.h>
#include <sys/stat.h>

#define NEW_FILE (MPI_MODE_CREATE | MPI_MODE_RDWR)
#define SCRATCH_FILE (NEW_FILE | MPI_MODE_DELETE_ON_CLOSE)

/* From "key=value key=value". */
static inline MPI_Info hints_from(const char *text)
{
    MPI_Info info;
    char key[64], value[256];
    MPI_Info_create(&info);
    for (int used; sscanf(text, " %63[^=]=%255s%n", key, value, &used) == 2; text += used)
        MPI_Info_set(info, key, value);
    return info;
}

static inline int try_open(MPI_Comm comm, const char *name, int amode, const char *hints,
                           MPI_File *file)
{
    MPI_Info info = hints_from(hints);
    int error = MPI_File_open(comm, name, amode, info, file);
    MPI_Info_free(&info);
    return error;
}

/* Any later error on the file is fatal. */
static inline MPI_File open_on(MPI_Comm comm, const char *name, int amode, const char *hints)
{
    MPI_File file;
    CHECK_ERROR(try_open(comm, name, amode, hints, &file), MPI_SUCCESS, "");
    MPI_File_set_errhandler(file, MPI_ERRORS_ARE_FATAL);
    return file;
}

static inline MPI_File open_file(const char *name, int amode, const char *hints)
{
    return open_on(MPI_COMM_WORLD, name, amode, hints);
}

/* The ranks own pieces of this length in turn. */
static inline void interleave(MPI_File file, int piece)
{
    MPI_Datatype block, tile;
    MPI_Type_contiguous(piece, MPI_BYTE, &block);
    MPI_Type_create_resized(block, 0, (MPI_Aint)piece * world_size(), &tile);
    MPI_Type_commit(&tile);
    CHECK_EQ(MPI_File_set_view(file, (MPI_Offset)piece * world_rank(), MPI_BYTE, tile, "native",
                               MPI_INFO_NULL),
             MPI_SUCCESS);
    MPI_Type_free(&block);
    MPI_Type_free(&tile);
}

static inline MPI_Count count_in(const MPI_Status *status, MPI_Datatype type)
{
    MPI_Count count;
    MPI_Get_count_c(status, type, &count);
    return count;
}

static inline MPI_Offset size_of(MPI_File file)
{
    MPI_Offset size;
    CHECK_EQ(MPI_File_get_size(file, &size), MPI_SUCCESS);
    return size;
}

/* Counts the paths that match, and copies the first to `first` unless that is NULL. */
static inline int find_paths(const char *pattern, char first[256])
{
    glob_t found;
    if (glob(pattern, 0, NULL, &found) != 0)
        return 0;
    int count = (int)found.gl_pathc;
    if (first)
        snprintf(first, 256, "%s", found.gl_pathv[0]);
    globfree(&found);
    return count;
}

/* Without MPI. Returns how many bytes there were. */
static inline long read_whole(const char *path, void *bytes, size_t room)
{
    FILE *stream = fopen(path, "rb");
    if (!stream)
        FAIL("cannot open %s", path);
    size_t length = fread(bytes, 1, room, stream);
    fclose(stream);
    return (long)length;
}

static inline void write_whole(const char *path, const char *text)
{
    FILE *stream = fopen(path, "wb");
    CHECK(stream && fputs(text, stream) >= 0 && fclose(stream) == 0);
}
