#include "file/position.h"

#include "file/referee.h"
#include "type/construct.h"

#include <string.h>

static int check_displacement(const struct pc_file *file, int64_t displacement)
{
    if (displacement == PC_DISPLACEMENT_CURRENT && !(file->amode & PC_MODE_SEQUENTIAL))
        return pc_fail(PC_ERR_ARG, "disp is MPI_DISPLACEMENT_CURRENT, which is only for a file "
                                   "opened with MPI_MODE_SEQUENTIAL.");
    return 0;
}

/* Every rank has stopped using the shared pointer, and none starts again until it is reset. */
static int leave_old_view(struct pc_file *file, int64_t *displacement)
{
    int error = 0;
    if (*displacement == PC_DISPLACEMENT_CURRENT)
        error = pc_file_get_byte_offset(file, pc_referee_advance(file, 0), displacement);
    if ((file->amode & PC_MODE_SEQUENTIAL) && (error = pc_file_agree(file, error)))
        return error;
    if (file->comm->rank == 0)
        pc_referee_set_pointer(file, 0);
    file->pointer = 0;
    return pc_file_agree(file, 0);
}

int pc_file_set_view(struct pc_file *file, int64_t displacement, struct pc_type *etype,
                     struct pc_type *filetype, const char *representation)
{
    struct pc_view view;
    int error = pc_view_init(&view, etype, filetype, representation, pc_file_is_writable(file));
    if (!error)
        error = check_displacement(file, displacement);
    if (!error)
        error = pc_queue_call(file, NULL);
    if ((error = pc_file_agree(file, error)) || (error = leave_old_view(file, &displacement))) {
        pc_view_clear(&view);
        return error;
    }
    pc_view_clear(&file->view);
    file->view = view;
    file->view.displacement = displacement;
    return 0;
}

/* The user frees a derived type that is given back, so it is a new one. */
static int copy_for_user(struct pc_type *type, struct pc_type **copy)
{
    if (type->permanent) {
        *copy = pc_hold(type);
        return 0;
    }
    int error = pc_type_contiguous(1, type, copy, false);
    return error ? error : pc_type_commit(*copy);
}

int pc_file_get_view(const struct pc_file *file, int64_t *displacement, struct pc_type **etype,
                     struct pc_type **filetype, char *representation)
{
    const struct pc_view *view = &file->view;
    *displacement = view->displacement;
    memcpy(representation, view->representation->name, strlen(view->representation->name) + 1);
    int error = copy_for_user(view->etype, etype);
    if (!error && (error = copy_for_user(view->filetype, filetype)))
        pc_release(*etype);
    return error;
}

int pc_file_get_byte_offset(const struct pc_file *file, int64_t offset, int64_t *displacement)
{
    int64_t position;
    int error = pc_view_locate(&file->view, offset, 1, &position);
    if (!error)
        *displacement = pc_view_offset(&file->view, position);
    return error;
}

int pc_file_get_type_extent(const struct pc_file *file, struct pc_type *type, int64_t *extent)
{
    struct pc_type *shape;
    int error = pc_representation_shape(file->view.representation, type, &shape);
    if (error)
        return error;
    *extent = shape->extent;
    pc_release(shape);
    return 0;
}

/* Leaves `pointer` alone on failure. */
static int move_pointer(struct pc_file *file, int64_t offset, int whence, int64_t *pointer)
{
    int64_t origin = whence == PC_SEEK_CUR ? *pointer : 0, size, target;
    if (whence == PC_SEEK_END) {
        int error = pc_file_get_size(file, &size);
        if (error)
            return error;
        origin = pc_view_end(&file->view, size);
    }
    if (__builtin_add_overflow(origin, offset, &target) || target < 0)
        return pc_fail(PC_ERR_ARG, "offset is %lld, which from position %lld leaves the view.",
                       (long long)offset, (long long)origin);
    *pointer = target;
    return 0;
}

int pc_file_seek(struct pc_file *file, int64_t offset, int whence)
{
    int error = pc_file_check_seekable(file);
    return error ? error : move_pointer(file, offset, whence, &file->pointer);
}

int pc_file_get_position(const struct pc_file *file, int64_t *offset)
{
    *offset = file->pointer;
    return pc_file_check_seekable(file);
}

int pc_file_seek_shared(struct pc_file *file, int64_t offset, int whence)
{
    int error = pc_file_agree_on(file, pc_file_check_seekable(file), "offset", offset);
    if (error || (error = pc_file_agree_on(file, 0, "whence", whence)))
        return error;
    if (file->comm->rank == 0) {
        int64_t pointer = pc_referee_advance(file, 0);
        error = move_pointer(file, offset, whence, &pointer);
        pc_referee_set_pointer(file, pointer);
    }
    return pc_file_agree(file, error);
}

int pc_file_get_position_shared(struct pc_file *file, int64_t *offset)
{
    *offset = pc_referee_advance(file, 0);
    return 0;
}
