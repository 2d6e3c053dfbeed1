#include "runtime/pvar.h"

#include "base/list.h"
#include "base/memory.h"
#include "message/lifecycle.h"

#include <string.h>

struct variable {
    const char *name, *summary;
    int class;
    const unsigned long long *counter;
};

#define MESSAGES(counter_, class_, summary_)                                         \
    {                                                                                \
        .name = #counter_, .summary = (summary_), .class = PC_T_PVAR_CLASS_##class_, \
        .counter = &pc_message_counters.counter_                                     \
    }

static const struct variable variables[] = {
    MESSAGES(posted_receives, LEVEL, "Receives that wait for a message."),
    MESSAGES(unexpected_messages, LEVEL, "Messages that wait for a receive."),
    MESSAGES(backlog_entries, LEVEL, "Packets that wait for space or credit to be sent."),
    MESSAGES(buffered_bytes, LEVEL, "Bytes in use in the buffers for buffered sends."),
    MESSAGES(short_bytes, AGGREGATE, "Bytes received in messages that came as one packet."),
    MESSAGES(eager_bytes, AGGREGATE, "Bytes received in longer messages that were sent at once."),
    MESSAGES(pipelined_bytes, AGGREGATE, "Bytes of long messages received through shared chunks."),
    MESSAGES(single_copy_bytes, AGGREGATE, "Bytes of long messages received by a single copy."),
    MESSAGES(network_packets, AGGREGATE, "Packets sent through the network."),
    MESSAGES(network_bytes, AGGREGATE, "Bytes sent through the network, in packets or in bulk."),
};

struct session {
    struct pc_list views;
};

struct view {
    struct pc_list node;
    uint32_t handle;
    const struct session *session;
    const struct variable *variable;
    bool started;
    unsigned long long value; /* less the counter, while it is started */
};

static struct pc_handles sessions = PC_HANDLES(0x20000000, 8, 20);
static struct pc_handles views = PC_HANDLES(0x30000000, 8, 20);

int pc_pvar_count(void)
{
    return PC_COUNT_OF(variables);
}

enum pc_category pc_pvar_category(int index)
{
    (void)index;
    return PC_CATEGORY_MESSAGES;
}

void pc_pvars_stop(void)
{
    pc_free_tool_handles(&views);
    pc_free_tool_handles(&sessions);
}

static bool is_level(const struct variable *variable)
{
    return variable->class == PC_T_PVAR_CLASS_LEVEL;
}

int pc_t_pvar_get_num(int *count)
{
    *count = pc_pvar_count();
    return 0;
}

int pc_t_pvar_get_index(const char *name, int class, int *index)
{
    for (int i = 0; i < pc_pvar_count(); i++)
        if (variables[i].class == class && strcmp(name, variables[i].name) == 0) {
            *index = i;
            return 0;
        }
    return PC_T_ERR_INVALID_NAME;
}

int pc_t_pvar_get_info(int index, struct pc_wanted_text name, int *verbosity, int *class,
                       uint32_t *type, uint32_t *enumeration, struct pc_wanted_text summary,
                       int *binding, int *read_only, int *continuous, int *atomic)
{
    if (index < 0 || index >= pc_pvar_count())
        return PC_T_ERR_INVALID_INDEX;
    const struct variable *variable = &variables[index];
    pc_give_text(variable->name, name);
    pc_give_text(variable->summary, summary);
    *verbosity = PC_T_VERBOSITY_USER_BASIC;
    *class = variable->class;
    *type = PC_UNSIGNED_LONG_LONG;
    *enumeration = 0;
    *binding = PC_T_BIND_NO_OBJECT;
    *read_only = *continuous = is_level(variable);
    *atomic = !is_level(variable);
    return 0;
}

int pc_t_pvar_session_create(uint32_t *handle)
{
    if (pc_handles_are_full(&sessions))
        return PC_T_ERR_OUT_OF_SESSIONS;
    struct session *session = pc_alloc(sizeof *session);
    pc_list_init(&session->views);
    *handle = pc_handle_add(&sessions, session);
    return 0;
}

static void free_view(struct view *view)
{
    pc_list_remove(&view->node);
    pc_handle_remove(&views, view->handle);
    free(view);
}

int pc_t_pvar_session_free(uint32_t handle)
{
    struct session *session = pc_handle_find(&sessions, handle);
    if (!session)
        return PC_T_ERR_INVALID_SESSION;
    for (struct pc_list *node; (node = pc_list_pop(&session->views));)
        free_view(PC_CONTAINER(node, struct view, node));
    pc_handle_remove(&sessions, handle);
    free(session);
    return 0;
}

int pc_t_pvar_handle_alloc(uint32_t session_handle, int index, uint32_t *handle, int *count)
{
    struct session *session = pc_handle_find(&sessions, session_handle);
    if (!session)
        return PC_T_ERR_INVALID_SESSION;
    if (index < 0 || index >= pc_pvar_count())
        return PC_T_ERR_INVALID_INDEX;
    if (pc_handles_are_full(&views))
        return PC_T_ERR_OUT_OF_HANDLES;
    struct view *view = pc_alloc(sizeof *view);
    view->session = session;
    view->variable = &variables[index];
    view->started = is_level(view->variable);
    pc_list_append(&session->views, &view->node);
    *handle = view->handle = pc_handle_add(&views, view);
    *count = 1;
    return 0;
}

static int find_view(uint32_t session_handle, uint32_t handle, struct view **view)
{
    const struct session *session = pc_handle_find(&sessions, session_handle);
    if (!session)
        return PC_T_ERR_INVALID_SESSION;
    *view = pc_handle_find(&views, handle);
    return *view && (*view)->session == session ? 0 : PC_T_ERR_INVALID_HANDLE;
}

/* A level is refused with the error `refusal`. */
static int find_total(uint32_t session, uint32_t handle, int refusal, struct view **view)
{
    int error = find_view(session, handle, view);
    return !error && is_level((*view)->variable) ? refusal : error;
}

int pc_t_pvar_handle_free(uint32_t session, uint32_t handle)
{
    struct view *view;
    int error = find_view(session, handle, &view);
    if (!error)
        free_view(view);
    return error;
}

static unsigned long long value_of(const struct view *view)
{
    return view->value + (view->started ? *view->variable->counter : 0);
}

static void set(struct view *view, bool started, unsigned long long value)
{
    view->started = started;
    view->value = value - (started ? *view->variable->counter : 0);
}

static void start(struct view *view)
{
    set(view, true, value_of(view));
}

static void stop(struct view *view)
{
    set(view, false, value_of(view));
}

static void reset(struct view *view)
{
    set(view, view->started, 0);
}

/* Acts on one total, or on all of the session's. */
static int apply(void (*action)(struct view *), uint32_t session_handle, uint32_t handle,
                 int refusal)
{
    struct session *session = pc_handle_find(&sessions, session_handle);
    struct view *view;
    if (!session || handle != PC_ALL_PVAR_HANDLES) {
        int error = find_total(session_handle, handle, refusal, &view);
        if (!error)
            action(view);
        return error;
    }
    for (struct pc_list *node = session->views.next; node != &session->views; node = node->next) {
        view = PC_CONTAINER(node, struct view, node);
        if (!is_level(view->variable))
            action(view);
    }
    return 0;
}

int pc_t_pvar_start(uint32_t session, uint32_t handle)
{
    return apply(start, session, handle, PC_T_ERR_PVAR_NO_STARTSTOP);
}

int pc_t_pvar_stop(uint32_t session, uint32_t handle)
{
    return apply(stop, session, handle, PC_T_ERR_PVAR_NO_STARTSTOP);
}

int pc_t_pvar_reset(uint32_t session, uint32_t handle)
{
    return apply(reset, session, handle, PC_T_ERR_PVAR_NO_WRITE);
}

int pc_t_pvar_read(uint32_t session, uint32_t handle, void *value)
{
    struct view *view;
    int error = find_view(session, handle, &view);
    if (!error)
        *(unsigned long long *)value = value_of(view);
    return error;
}

int pc_t_pvar_write(uint32_t session, uint32_t handle, const void *value)
{
    struct view *view;
    int error = find_total(session, handle, PC_T_ERR_PVAR_NO_WRITE, &view);
    if (!error)
        set(view, view->started, *(const unsigned long long *)value);
    return error;
}

int pc_t_pvar_readreset(uint32_t session, uint32_t handle, void *value)
{
    struct view *view;
    int error = find_total(session, handle, PC_T_ERR_PVAR_NO_WRITE, &view);
    if (error)
        return error;
    *(unsigned long long *)value = value_of(view);
    reset(view);
    return 0;
}
