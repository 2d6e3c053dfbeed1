#include "comm/dynamic/names.h"

#include "base/error.h"
#include "base/memory.h"
#include "comm/dynamic/wait.h"
#include "job/job.h"
#include "job/words.h"
#include "parcell/constants.h"

#include <string.h>
#include <unistd.h>

enum { PORT_NAME_ROOM = 256 }; /* the smaller ABI's */

static uint64_t key_of(const char *service)
{
    return pc_hash_text((uint64_t)geteuid() << 8, service);
}

int pc_publish_name(const char *service, const char *port)
{
    if (strlen(port) >= PORT_NAME_ROOM)
        return pc_fail(PC_ERR_PORT, "port_name has %zu characters, and may have %d.", strlen(port),
                       PORT_NAME_ROOM - 1);
    int error = pc_job_need_launcher();
    if (error)
        return error;
    struct pc_note note = {.verb = PC_VERB_PUBLISH, .key = key_of(service)};
    char *pair = pc_format("%s%c%s", port, '\0', service);
    bool wrapped = pc_note_add_parcel(&note, pair, strlen(port) + 1 + strlen(service));
    free(pair);
    if (!wrapped || !pc_wait_for_answer(pc_self.launch, &note))
        return pc_fail(PC_ERR_SERVICE, "cannot publish \"%.80s\": %s", service, pc_failure());
    if (note.verb == PC_VERB_TAKEN)
        return pc_fail(PC_ERR_SERVICE, "\"%.80s\" is published already.", service);
    return 0;
}

int pc_lookup_name(const char *service, char *port)
{
    struct pc_note note = {.verb = PC_VERB_FETCH};
    size_t size = 0;
    bool answered = pc_wait_for_answer(key_of(service), &note);
    char *pair = answered && note.file_count ? pc_parcel_open(note.files[0], &size) : NULL;
    size_t length = pair ? strlen(pair) : 0;
    bool found =
        pair && length < size && length < PORT_NAME_ROOM && strcmp(pair + length + 1, service) == 0;
    if (found)
        memcpy(port, pair, length + 1);
    free(pair);
    pc_note_close_files(&note);
    return found ? 0
                 : pc_fail(PC_ERR_NAME, "no job of this user on this host has published \"%.80s\".",
                           service);
}

int pc_unpublish_name(const char *service, const char *port)
{
    char published[PORT_NAME_ROOM];
    if (pc_lookup_name(service, published))
        return PC_ERR_SERVICE;
    if (strcmp(published, port) != 0)
        return pc_fail(PC_ERR_SERVICE, "\"%.80s\" is published for \"%.80s\", not for \"%.80s\".",
                       service, published, port);
    if (!pc_wait_for_answer(key_of(service), &(struct pc_note){.verb = PC_VERB_WITHDRAW}))
        return pc_fail(PC_ERR_SERVICE, "cannot unpublish \"%.80s\": %s", service, pc_failure());
    return 0;
}
