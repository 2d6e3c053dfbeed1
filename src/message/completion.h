/* The user's calls on requests: start, wait, test, cancel and free.
 *
 * NULL is MPI_REQUEST_NULL, and an ignored status. A call that finishes a request that is not
 * persistent ends the user's reference to it, and sets its place to NULL.
 */
#pragma once

#include "message/request.h"

int pc_wait(struct pc_request **request, struct pc_status *status);
int pc_waitany(int count, struct pc_request **requests, int *index, struct pc_status *status);
int pc_waitall(int count, struct pc_request **requests, struct pc_status *statuses);
int pc_waitsome(int count, struct pc_request **requests, int *done, int *indices,
                struct pc_status *statuses);

int pc_test(struct pc_request **request, bool *flag, struct pc_status *status);
int pc_testany(int count, struct pc_request **requests, int *index, bool *flag,
               struct pc_status *status);
int pc_testall(int count, struct pc_request **requests, bool *flag, struct pc_status *statuses);
int pc_testsome(int count, struct pc_request **requests, int *done, int *indices,
                struct pc_status *statuses);

int pc_request_get_status(struct pc_request *request, bool *flag, struct pc_status *status);
int pc_request_get_status_any(int count, struct pc_request **requests, int *index, bool *flag,
                              struct pc_status *status);
int pc_request_get_status_all(int count, struct pc_request **requests, bool *flag,
                              struct pc_status *statuses);
int pc_request_get_status_some(int count, struct pc_request **requests, int *done, int *indices,
                               struct pc_status *statuses);

int pc_start(struct pc_request *request);
int pc_startall(int count, struct pc_request **requests);
int pc_cancel(struct pc_request *request);
int pc_request_free(struct pc_request **request);
