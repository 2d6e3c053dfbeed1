/* Error handlers, and how an error reaches one.
 *
 * A function returns a plain class. What more is known of an error is kept per thread until that
 * thread's next one, and MPI_Error_string adds it to the text of the class.
 */
#pragma once

#include "object/object.h"

/* Runs with the lane unlocked. The handle is that of an object of the handler's kind, or null. */
struct pc_errhandler_callback {
    void (*call)(void *context, uint32_t handle, int error);
    struct pc_closure closure;
};

struct pc_errhandler {
    struct pc_object object;
    enum pc_kind owner; /* the kind of object that a user's handler is for */
    struct pc_errhandler_callback callback;
};

PC_GLOBAL struct pc_errhandler pc_errors_are_fatal, pc_errors_abort, pc_errors_return;

/* Stands for MPI_FILE_NULL. A new file starts with its handler, and it is blamed for errors in
 * opening and deleting files. A bad file handle reaches it without being blamed. */
PC_GLOBAL struct pc_entity pc_null_file;

/* Hands an error, described by pc_failure(), to the handler of the entity that was blamed during
 * this call, or else of `subject`. With neither, it goes to MPI_COMM_SELF's handler, or to
 * MPI_COMM_WORLD's while none has been set there, or else to the initial one. Returns the error,
 * unless the handler ends the job. Only entry points call this.
 */
PC_COLD int pc_raise(struct pc_entity *subject, int error, const char *call);

/* Says whose handler gets the error that this call is about to return, where the call's
 * arguments do not show it: a failed request's communicator, say. Holds it until pc_raise. */
PC_COLD void pc_blame(struct pc_entity *entity);

/* The same where the object is missing: the call failed to make it, or has just ended it. */
PC_COLD void pc_blame_handler(struct pc_errhandler *handler);

/* Names the error behind the MPI_ERR_IN_STATUS that this call is about to return. */
PC_COLD void pc_error_within(int error);

/* Keeps an error for pc_error_string without raising it. */
PC_COLD void pc_error_remember(int error, const char *call);

int pc_error_string(int code, char *text, int *length);

/* The handler that the job was started with. */
struct pc_errhandler *pc_initial_errhandler(void);

/* Fails unless the handler may be set on this kind of object. */
int pc_errhandler_check(const struct pc_errhandler *handler, enum pc_kind kind);

int pc_create_errhandler(enum pc_kind owner, const struct pc_errhandler_callback *callback,
                         struct pc_errhandler **handler);
int pc_errhandler_free(struct pc_errhandler *handler);
int pc_set_errhandler(struct pc_entity *entity, struct pc_errhandler *handler);
int pc_get_errhandler(struct pc_entity *entity, struct pc_errhandler **handler);
int pc_call_errhandler(struct pc_entity *entity, int code);

/* "mpi_errors_return" or the like, as mpiexec and info objects name a predefined handler. */
const char *pc_errhandler_name(const struct pc_errhandler *handler);
