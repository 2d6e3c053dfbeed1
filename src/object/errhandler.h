/* Error handlers, and how an error reaches one. */
#pragma once

#include "object/object.h"

/* Hands an error, described by pc_failure(), to the handler of `subject`, or of the entity that
 * was blamed during this call. With neither, it goes to MPI_COMM_SELF's handler, or else to the
 * initial one. Returns the error, unless the handler ends the job. Only entry points call this.
 */
PC_COLD int pc_raise(struct pc_entity *subject, int error, const char *call);

/* Says whose handler gets the error that this call is about to return, where the call's
 * arguments do not show it: a failed request's communicator, say. Holds it until pc_raise. */
PC_COLD void pc_blame(struct pc_entity *entity);
