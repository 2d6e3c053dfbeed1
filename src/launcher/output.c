#include "launcher/output.h"

#include "base/clock.h"
#include "base/list.h"
#include "base/memory.h"
#include "launcher/events.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <poll.h>
#include <stdio.h>
#include <string.h>
#include <sys/ioctl.h>
#include <sys/stat.h>
#include <unistd.h>

enum { CHUNK = 64 << 10, MOST_QUEUED = 256 << 10, MOST_HELD = 64 << 20 };

#define PATIENCE (1000 * MILLISECONDS)

struct bytes {
    char *data;
    size_t start, end, room;
};

struct sink {
    struct watch watch;
    bool is_file; /* then writing never waits for a reader */
    bool mid_line;
    int error;
    struct bytes queue;
    struct stream *holder;  /* whose line is unfinished */
    struct pc_list waiting; /* streams with bytes held back, the oldest first */
    struct pc_list paused;  /* streams left unread while the queue is full */
    size_t held;
    int64_t deadline;
};

struct stream {
    struct watch watch; /* closed at the end, after which it lives until its bytes are out */
    struct sink *sink;
    struct pc_list node, waiting, paused;
    struct bytes held;
    char label[40];
};

static struct sink sinks[2], *error_sink;
static struct pc_list streams = PC_LIST_EMPTY(streams);

static size_t length_of(const struct bytes *bytes)
{
    return bytes->end - bytes->start;
}

static void append(struct bytes *bytes, const char *data, size_t length)
{
    if (!length)
        return;
    if (bytes->start && bytes->start >= length_of(bytes)) {
        memmove(bytes->data, bytes->data + bytes->start, length_of(bytes));
        bytes->end -= bytes->start;
        bytes->start = 0;
    }
    if (bytes->end + length > bytes->room) {
        bytes->room = 2 * (bytes->end + length);
        bytes->data = pc_resize(bytes->data, bytes->room, 1);
    }
    memcpy(bytes->data + bytes->end, data, length);
    bytes->end += length;
}

/* How many of the first `most` bytes make whole lines. */
static size_t whole_lines(const struct bytes *bytes, size_t most)
{
    const char *first = bytes->data + bytes->start, *last = memrchr(first, '\n', most);
    return last ? (size_t)(last - first) + 1 : 0;
}

/* A pipe that polls as writable takes PIPE_BUF bytes without blocking, and in one piece. */
static size_t writable_now(const struct sink *sink)
{
    struct pollfd probe = {.fd = sink->watch.fd, .events = POLLOUT};
    size_t length = length_of(&sink->queue);
    if (sink->is_file)
        return length;
    if (poll(&probe, 1, 0) != 1)
        return 0;
    if (length <= PIPE_BUF)
        return length;
    length = whole_lines(&sink->queue, PIPE_BUF);
    return length ? length : PIPE_BUF;
}

static void drain(struct sink *sink)
{
    struct bytes *queue = &sink->queue;
    for (size_t length; !sink->error && length_of(queue) && (length = writable_now(sink));) {
        ssize_t written = write(sink->watch.fd, queue->data + queue->start, length);
        if (written >= 0)
            queue->start += (size_t)written;
        else if (errno != EAGAIN && errno != EINTR)
            sink->error = errno;
    }
    if (sink->error)
        queue->start = queue->end;
    if (length_of(queue)) {
        watch_start(&sink->watch, EPOLLOUT);
        return;
    }
    watch_stop(&sink->watch);
    for (struct pc_list *node; (node = pc_list_pop(&sink->paused));)
        watch_start(&PC_CONTAINER(node, struct stream, paused)->watch, EPOLLIN);
}

static void sink_ready(struct watch *watch)
{
    drain(PC_CONTAINER(watch, struct sink, watch));
}

static void queue_labelled(struct stream *stream, const char *data, size_t length)
{
    struct sink *sink = stream->sink;
    bool continues = sink->holder == stream;
    if (sink->mid_line && !continues)
        append(&sink->queue, "\n", 1);
    for (const char *end = data + length; data < end; continues = false) {
        const char *newline = memchr(data, '\n', (size_t)(end - data));
        const char *next = newline ? newline + 1 : end;
        append(&sink->queue, stream->label, continues ? 0 : strlen(stream->label));
        append(&sink->queue, data, (size_t)(next - data));
        data = next;
    }
}

static void free_if_done(struct stream *stream)
{
    if (stream->watch.fd >= 0 || length_of(&stream->held))
        return;
    if (stream->sink->holder == stream)
        stream->sink->holder = NULL;
    free(stream->held.data);
    free(stream);
}

/* Moves the first of a stream's held bytes to the queue. */
static void let_out(struct stream *stream, size_t length)
{
    struct sink *sink = stream->sink;
    if (length) {
        const char *data = stream->held.data + stream->held.start;
        if (*stream->label)
            queue_labelled(stream, data, length);
        else
            append(&sink->queue, data, length);
        sink->mid_line = data[length - 1] != '\n';
        sink->holder = sink->mid_line ? stream : NULL;
        sink->held -= length;
        stream->held.start += length;
    }
    if (!length_of(&stream->held))
        pc_list_remove(&stream->waiting);
}

/* Whole lines go first; then the oldest unfinished line takes the sink, or all do in turn. */
static void serve_waiting(struct sink *sink, bool all)
{
    for (struct pc_list *node = sink->waiting.next, *next; node != &sink->waiting; node = next) {
        struct stream *stream = PC_CONTAINER(node, struct stream, waiting);
        next = node->next;
        let_out(stream, whole_lines(&stream->held, length_of(&stream->held)));
        free_if_done(stream);
    }
    for (struct pc_list *node; (all || !sink->holder) && (node = pc_list_pop(&sink->waiting));) {
        struct stream *stream = PC_CONTAINER(node, struct stream, waiting);
        let_out(stream, length_of(&stream->held));
        free_if_done(stream);
    }
    sink->deadline = NEVER;
}

static void settle(struct sink *sink)
{
    if (!sink->holder || sink->held > MOST_HELD)
        serve_waiting(sink, sink->held > MOST_HELD);
    drain(sink);
}

static void take(struct stream *stream, const char *data, size_t length)
{
    struct sink *sink = stream->sink;
    append(&stream->held, data, length);
    sink->held += length;
    if (sink->holder == stream) {
        size_t lines = whole_lines(&stream->held, length);
        if (length >= PIPE_BUF) /* a long line is on its way, which is worth waiting for */
            sink->deadline = NEVER;
        let_out(stream, lines ? lines : length);
    }
    if (length_of(&stream->held) && pc_list_is_empty(&stream->waiting))
        pc_list_append(&sink->waiting, &stream->waiting);
}

static void end_stream(struct stream *stream)
{
    watch_close(&stream->watch);
    pc_list_remove(&stream->node);
    pc_list_remove(&stream->paused);
    free_if_done(stream);
}

static ssize_t read_stream(struct stream *stream)
{
    static char chunk[CHUNK];
    ssize_t length = read(stream->watch.fd, chunk, sizeof chunk);
    if (length > 0)
        take(stream, chunk, (size_t)length);
    return length;
}

static void stream_ready(struct watch *watch)
{
    struct stream *stream = PC_CONTAINER(watch, struct stream, watch);
    struct sink *sink = stream->sink;
    if (length_of(&sink->queue) > MOST_QUEUED) {
        watch_stop(watch);
        pc_list_append(&sink->paused, &stream->paused);
        return;
    }
    /* With the reader gone, the rank meets a closed pipe as it would without mpiexec. */
    if (sink->error == EPIPE || read_stream(stream) <= 0)
        end_stream(stream);
    settle(sink);
}

void output_start(void)
{
    struct stat files[2] = {0};
    for (int i = 0; i < 2; i++) {
        struct sink *sink = &sinks[i];
        fstat(STDOUT_FILENO + i, &files[i]);
        *sink = (struct sink){.watch = {.fd = STDOUT_FILENO + i, .ready = sink_ready},
                              .is_file = S_ISREG(files[i].st_mode),
                              .deadline = NEVER};
        pc_list_init(&sink->waiting);
        pc_list_init(&sink->paused);
    }
    bool same = files[0].st_dev == files[1].st_dev && files[0].st_ino == files[1].st_ino;
    error_sink = &sinks[!same];
}

bool output_is_merged(void)
{
    return error_sink == &sinks[0];
}

int output_open(int target, const char *label)
{
    int ends[2];
    if (pipe2(ends, O_CLOEXEC) != 0)
        return -1;
    if (!descriptor_is_spare(ends[0])) {
        close(ends[0]);
        close(ends[1]);
        return -1;
    }
    struct stream *stream = pc_alloc(sizeof *stream);
    stream->watch = (struct watch){.fd = ends[0], .ready = stream_ready};
    stream->sink = target == STDOUT_FILENO ? &sinks[0] : error_sink;
    snprintf(stream->label, sizeof stream->label, "%s", label);
    pc_list_init(&stream->waiting);
    pc_list_init(&stream->paused);
    pc_list_append(&streams, &stream->node);
    watch_start(&stream->watch, EPOLLIN);
    return ends[1];
}

/* Patience runs only while the holder could go on, which it cannot behind a slow reader. */
int64_t output_tick(void)
{
    for (struct sink *sink = sinks; sink <= error_sink; sink++) {
        if (pc_list_is_empty(&sink->waiting) || length_of(&sink->queue)) {
            sink->deadline = NEVER;
        } else if (sink->deadline == NEVER) {
            sink->deadline = pc_nanoseconds() + PATIENCE;
        } else if (pc_nanoseconds() >= sink->deadline) {
            serve_waiting(sink, true);
            drain(sink);
        }
    }
    return pc_min(sinks[0].deadline, sinks[1].deadline);
}

void output_close_streams(void)
{
    for (struct pc_list *node; (node = pc_list_pop(&streams));) {
        struct stream *stream = PC_CONTAINER(node, struct stream, node);
        struct sink *sink = stream->sink;
        int left = 0;
        ioctl(stream->watch.fd, FIONREAD, &left);
        for (ssize_t got; left > 0 && (got = read_stream(stream)) > 0;)
            left -= (int)got;
        end_stream(stream);
        settle(sink);
    }
}

void output_report(const char *text)
{
    const char *start = error_sink->mid_line ? "\nmpiexec: " : "mpiexec: ";
    append(&error_sink->queue, start, strlen(start));
    append(&error_sink->queue, text, strlen(text));
    append(&error_sink->queue, "\n", 1);
    error_sink->mid_line = false;
    drain(error_sink);
}

bool output_is_pending(void)
{
    return length_of(&sinks[0].queue) || length_of(&sinks[1].queue);
}

bool output_reader_left(void)
{
    return sinks[0].error == EPIPE || sinks[1].error == EPIPE;
}

int output_error(void)
{
    for (int i = 0; i < 2; i++)
        if (sinks[i].error && sinks[i].error != EPIPE)
            return sinks[i].error;
    return 0;
}
