/* Links: connections between processes of one user on one host.
 *
 * An address is a 64-bit key in the kernel's abstract socket namespace, so no file is made or
 * left behind. Anyone may bind or reach such an address; therefore both ends check the other's
 * user before they say anything. A link carries notes, each whole or not at all.
 */
#pragma once

#include "base/compiler.h"

#include <sys/types.h>

/* In a rank's environment: "KEY:RANK", with the key of its launch in hexadecimal. */
#define PC_JOB_VARIABLE "PARCELL_JOB"

/* Makes mpiexec serve the process at the other end of its standard input. */
#define PC_ADOPT_FLAG "--adopt"

enum pc_verb {
    /* Requests to a launcher, and the descriptors that come with them or with their answer. */
    PC_VERB_JOIN,     /* at a launch's key; gives the segment, and perhaps a lifeline */
    PC_VERB_ADOPT,    /* takes a segment; gives the new launch's key and a lifeline */
    PC_VERB_FETCH,    /* at a job's id or a published key; gives the file that is kept there */
    PC_VERB_SPAWN,    /* at a launch's key; takes an order, and the port for the children */
    PC_VERB_PUBLISH,  /* at a launch's key; takes a file to keep at another key */
    PC_VERB_WITHDRAW, /* at a published key */

    PC_VERB_HELLO, /* between the two ends of a port */

    /* Answers. */
    PC_VERB_DONE,
    PC_VERB_REFUSED, /* the text says why */
    PC_VERB_TAKEN,   /* another process has the seat, or the key */

    /* Requests from the ranks of a process manager. Each may also take the rank's PMI channel. */
    PC_VERB_ADOPT_HOST, /* like PC_VERB_ADOPT */
    PC_VERB_ENROL,      /* at the key that this gave; gives a lifeline */
};

enum { PC_NOTE_FILES = 2, PC_NOTE_TEXT = 320 };

struct pc_note {
    uint32_t version; /* filled in by pc_link_send */
    uint32_t verb;
    int32_t rank, appnum;
    int32_t neighbours; /* the ranks of other jobs that the launcher runs */
    int32_t launcher;   /* its pid */
    uint64_t key;
    uint32_t file_count;
    int files[PC_NOTE_FILES]; /* the receiver gets descriptors of its own */
    char text[PC_NOTE_TEXT];
};

/* Random, and never 0. */
uint64_t pc_link_new_key(void);

/* These return a descriptor, or -1 with errno and pc_failure() set. `peer` may be NULL.
 * Listeners and the links that they accept never block; `flags` is 0 or SOCK_NONBLOCK. */
int pc_link_listen(uint64_t key);
int pc_link_accept(int listener, pid_t *peer);
int pc_link_connect(uint64_t key, int flags);

/* These return false with errno and pc_failure() set; EAGAIN means not yet. */
bool pc_link_send(int link, struct pc_note *note);
bool pc_link_receive(int link, struct pc_note *note);

/* Sends a request and puts the answer in its place. A refusal is a failure. */
bool pc_link_exchange(int link, struct pc_note *note);

/* The same, over a link of its own to whoever listens at the key. */
bool pc_link_ask(uint64_t key, struct pc_note *note);

void pc_note_close_files(struct pc_note *note);

/* A parcel is any number of bytes, in a file with no name that a note can carry. */
bool pc_note_add_parcel(struct pc_note *note, const void *bytes, size_t size);

/* Returns a copy to free, with a NUL after it; or NULL with pc_failure() set. */
char *pc_parcel_open(int file, size_t *size);
