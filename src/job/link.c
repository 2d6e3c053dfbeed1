#include "job/link.h"

#include "base/clock.h"
#include "base/error.h"
#include "base/memory.h"

#include <errno.h>
#include <limits.h>
#include <stdio.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/random.h>
#include <sys/socket.h>
#include <sys/stat.h>
#include <sys/un.h>
#include <unistd.h>

enum { NOTE_VERSION = 1 };

union rights {
    struct cmsghdr header;
    char space[CMSG_SPACE(PC_NOTE_FILES * sizeof(int))];
};

uint64_t pc_link_new_key(void)
{
    uint64_t key;
    if (getrandom(&key, sizeof key, GRND_NONBLOCK) != sizeof key)
        key = (uint64_t)getpid() << 42 ^ (uint64_t)pc_nanoseconds();
    return key ? key : 1;
}

static socklen_t address_of(uint64_t key, struct sockaddr_un *address)
{
    *address = (struct sockaddr_un){.sun_family = AF_UNIX};
    int length = snprintf(address->sun_path + 1, sizeof address->sun_path - 1, "parcell-%016llx",
                          (unsigned long long)key);
    return (socklen_t)(offsetof(struct sockaddr_un, sun_path) + 1 + (size_t)length);
}

static int give_up(int link, const char *call)
{
    int error = errno;
    pc_describe_failure("%s: %m.", call);
    if (link >= 0)
        close(link);
    errno = error;
    return -1;
}

static int if_same_user(int link, pid_t *peer)
{
    struct ucred other;
    socklen_t size = sizeof other;
    if (getsockopt(link, SOL_SOCKET, SO_PEERCRED, &other, &size) != 0)
        return give_up(link, "getsockopt");
    if (other.uid != geteuid()) {
        close(link);
        errno = EACCES;
        return pc_fail(-1, "it belongs to user %u, and this process to user %u.", other.uid,
                       geteuid());
    }
    if (peer)
        *peer = other.pid;
    return link;
}

int pc_link_listen(uint64_t key)
{
    struct sockaddr_un address;
    socklen_t size = address_of(key, &address);
    int listener = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | SOCK_NONBLOCK, 0);
    if (listener < 0 || bind(listener, (struct sockaddr *)&address, size) != 0 ||
        listen(listener, INT_MAX) != 0)
        return give_up(listener, "cannot listen on a Unix socket");
    return listener;
}

int pc_link_accept(int listener, pid_t *peer)
{
    int link = accept4(listener, NULL, NULL, SOCK_CLOEXEC | SOCK_NONBLOCK);
    return link < 0 ? give_up(link, "accept") : if_same_user(link, peer);
}

int pc_link_connect(uint64_t key, int flags)
{
    struct sockaddr_un address;
    socklen_t size = address_of(key, &address);
    int link = socket(AF_UNIX, SOCK_SEQPACKET | SOCK_CLOEXEC | flags, 0);
    if (link < 0)
        return give_up(link, "socket");
    while (connect(link, (struct sockaddr *)&address, size) != 0)
        if (errno != EINTR)
            return give_up(link, "connect");
    return if_same_user(link, NULL);
}

bool pc_link_send(int link, struct pc_note *note)
{
    size_t bytes = note->file_count * sizeof(int);
    union rights rights = {.space = {0}};
    struct iovec body = {note, sizeof *note};
    struct msghdr message = {.msg_iov = &body, .msg_iovlen = 1};
    if (bytes) {
        rights.header = (struct cmsghdr){
            .cmsg_len = CMSG_LEN(bytes), .cmsg_level = SOL_SOCKET, .cmsg_type = SCM_RIGHTS};
        memcpy(CMSG_DATA(&rights.header), note->files, bytes);
        message.msg_control = &rights;
        message.msg_controllen = CMSG_SPACE(bytes);
    }
    note->version = NOTE_VERSION;
    return TEMP_FAILURE_RETRY(sendmsg(link, &message, MSG_NOSIGNAL)) >= 0 ||
           pc_fail(false, "sendmsg: %m.");
}

static uint32_t take_files(struct msghdr *message, int files[PC_NOTE_FILES])
{
    struct cmsghdr *header = CMSG_FIRSTHDR(message);
    if (!header || header->cmsg_level != SOL_SOCKET || header->cmsg_type != SCM_RIGHTS)
        return 0;
    size_t bytes = header->cmsg_len - CMSG_LEN(0);
    memcpy(files, CMSG_DATA(header), bytes);
    return (uint32_t)(bytes / sizeof(int));
}

bool pc_link_receive(int link, struct pc_note *note)
{
    union rights rights;
    struct iovec body = {note, sizeof *note};
    struct msghdr message = {
        .msg_iov = &body, .msg_iovlen = 1, .msg_control = &rights, .msg_controllen = sizeof rights};
    ssize_t got = TEMP_FAILURE_RETRY(recvmsg(link, &message, MSG_CMSG_CLOEXEC));
    if (got < 0)
        return pc_fail(false, "recvmsg: %m.");
    note->file_count = take_files(&message, note->files);
    note->text[PC_NOTE_TEXT - 1] = '\0';
    if (got == 0)
        pc_describe_failure("it hung up without an answer.");
    else if (got != sizeof *note || note->version != NOTE_VERSION)
        pc_describe_failure("it belongs to another version of Parcell.");
    else if (message.msg_flags & MSG_CTRUNC)
        pc_describe_failure("this process has too many open files; see `ulimit -n`.");
    else
        return true;
    pc_note_close_files(note);
    errno = EPROTO;
    return false;
}

bool pc_link_exchange(int link, struct pc_note *note)
{
    return pc_link_send(link, note) && pc_link_receive(link, note) &&
           (note->verb != PC_VERB_REFUSED || pc_fail(false, "%s", note->text));
}

bool pc_link_ask(uint64_t key, struct pc_note *note)
{
    int link = pc_link_connect(key, 0);
    if (link < 0)
        return false;
    bool answered = pc_link_exchange(link, note);
    close(link);
    return answered;
}

void pc_note_close_files(struct pc_note *note)
{
    while (note->file_count)
        close(note->files[--note->file_count]);
}

bool pc_note_add_parcel(struct pc_note *note, const void *bytes, size_t size)
{
    int file = memfd_create("parcell-parcel", MFD_CLOEXEC);
    if (file < 0 || write(file, bytes, size) != (ssize_t)size) {
        give_up(file, "cannot make a file in memory");
        return false;
    }
    note->files[note->file_count++] = file;
    return true;
}

char *pc_parcel_open(int file, size_t *size)
{
    struct stat status;
    if (fstat(file, &status) != 0)
        return pc_fail(NULL, "fstat: %m.");
    *size = (size_t)status.st_size;
    char *bytes = pc_alloc(*size + 1);
    if (pread(file, bytes, *size, 0) == status.st_size)
        return bytes;
    free(bytes);
    return pc_fail(NULL, "cannot read a file in memory.");
}
