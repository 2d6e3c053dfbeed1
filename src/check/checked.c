/* The checker's start, and what it looks for at the end. */
#include "check/checked.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "base/settings.h"
#include "check/agreement.h"
#include "check/declaration.h"
#include "check/watch.h"
#include "message/backlog.h"
#include "message/inbox.h"
#include "message/lifecycle.h"
#include "message/progress.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

enum { MOST_LINES = 10 };

bool pc_checking;

/* The calls that made objects, by the objects' addresses. An entry lasts until the next object
 * is made there, so nothing has to tell the checker of an object's end. */
static struct pc_map origins;

/* The kinds that should be freed. Info objects and error handlers may be, even after the end. */
static const enum pc_kind freeable[] = {PC_KIND_REQUEST, PC_KIND_COMM, PC_KIND_GROUP, PC_KIND_TYPE,
                                        PC_KIND_OP,      PC_KIND_WIN,  PC_KIND_FILE};

/* Alike findings are told once, with their number. */
struct findings {
    int count;
    struct finding {
        char text[600];
        int64_t times;
    } list[MOST_LINES];
    int64_t left_out;
};

void pc_checker_start(void)
{
    pc_checking = pc_setting(PC_SETTING_CHECK);
    if (pc_checking)
        pc_lane_observe();
    pc_declarations_start();
}

static const struct pc_watch *watch_of(const struct pc_object *object)
{
    return object->kind == PC_KIND_REQUEST ? pc_watch_of((const struct pc_request *)object) : NULL;
}

void pc_note_origin(struct pc_object *object)
{
    if (pc_kind_is_anytime(object->kind) || object->kind == PC_KIND_SESSION ||
        pc_object_is_predefined(object) || watch_of(object))
        return;
    struct pc_user_call *origin = pc_map_get(&origins, (uintptr_t)object);
    if (!origin)
        pc_map_put(&origins, (uintptr_t)object, origin = pc_alloc(sizeof *origin));
    *origin = pc_current_call();
}

static const struct pc_user_call *origin_of(const struct pc_object *object)
{
    const struct pc_watch *watch = watch_of(object);
    return watch ? pc_watch_call(watch) : pc_map_get(&origins, (uintptr_t)object);
}

PC_PRINTF(2, 3) static void add(struct findings *findings, const char *format, ...)
{
    struct finding finding = {.times = 1};
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(finding.text, sizeof finding.text, format, arguments);
    va_end(arguments);
    for (int i = 0; i < findings->count; i++) {
        if (strcmp(findings->list[i].text, finding.text) == 0) {
            findings->list[i].times++;
            return;
        }
    }
    if (findings->count < MOST_LINES)
        findings->list[findings->count++] = finding;
    else
        findings->left_out++;
}

/* An `error` of 0 makes them warnings. */
static void tell(const struct findings *findings, int error)
{
    const char *level = error ? "" : "warning: ";
    for (int i = 0; i < findings->count; i++) {
        char times[40] = "";
        if (findings->list[i].times > 1)
            snprintf(times, sizeof times, " (%lld times)", (long long)findings->list[i].times);
        pc_report("check: %s%s: %s%s.", level, pc_lane.call.name, findings->list[i].text, times);
    }
    if (findings->left_out)
        pc_report("check: %s%s: and %lld more.", level, pc_lane.call.name,
                  (long long)findings->left_out);
    if (findings->count && error)
        pc_exit(error);
}

/* Adds the objects of a kind that the user still has, and for which `counts` holds. */
static void add_objects(struct findings *findings, enum pc_kind kind, const char *failing,
                        bool (*counts)(const struct pc_object *, const struct pc_user_call *))
{
    const struct pc_handles *table = &pc_handle_tables[kind];
    struct pc_user_call known = {0};
    struct pc_phrase phrase;
    for (uint32_t index = 0; index < table->slots; index++) {
        const struct pc_object *object = pc_handle_slot(table, index)->item;
        const struct pc_user_call *origin = object && object->users ? origin_of(object) : NULL;
        if (!origin || !counts(object, origin))
            continue;
        if (!known.name || origin->caller != known.caller || origin->name != known.name)
            phrase = pc_call_phrase(origin);
        known = *origin;
        add(findings, "the %s from %s was never %s", pc_kind_noun(kind), phrase.text, failing);
    }
}

static bool is_unfinished(const struct pc_object *object, const struct pc_user_call *origin)
{
    (void)origin;
    return object->kind == PC_KIND_MESSAGE ||
           ((const struct pc_request *)object)->state != PC_REQUEST_INACTIVE;
}

static bool is_leaked(const struct pc_object *object, const struct pc_user_call *origin)
{
    if (object->kind == PC_KIND_TYPE)
        return !((const struct pc_type *)object)->permanent;
    return strcmp(origin->name, "MPI_Comm_get_parent") != 0;
}

static void add_unreceived(void *findings, const struct pc_route *route,
                           const struct pc_request *request, bool is_send)
{
    (void)is_send;
    if (!request)
        add(findings, "the message with tag %d from %s was never received", route->tag,
            pc_sender_phrase(route->comm, route->rank,
                             pc_declared(route->comm, route->rank, route->stamp))
                .text);
}

/* Any receive that is left has been freed by the user. */
static void add_unmatched(void *findings, const struct pc_route *route,
                          const struct pc_request *request, bool is_send)
{
    const struct pc_watch *watch = request ? pc_watch_of(request) : NULL;
    (void)route, (void)is_send;
    if (watch)
        add(findings, "the request from %s was freed, and no message ever matched it",
            pc_call_phrase(pc_watch_call(watch)).text);
}

static void check_inboxes(pc_unmatched_visitor *add_finding)
{
    struct findings findings = {0};
    pc_messages_catch_up();
    while (pc_advance())
        continue;
    pc_inboxes_visit(add_finding, &findings);
    tell(&findings, PC_ERR_PENDING);
}

static bool all_is_sent(void *unused)
{
    (void)unused;
    return pc_backlogs_are_empty();
}

/* The ranks meet once more than usual, before any waits for a message that will never be taken. */
int pc_check_before_parting(const struct pc_session *session, bool is_last)
{
    struct findings findings = {0};
    if (is_last) {
        add_objects(&findings, PC_KIND_REQUEST, "finished by a wait or a test", is_unfinished);
        add_objects(&findings, PC_KIND_MESSAGE, "received", is_unfinished);
    }
    tell(&findings, PC_ERR_PENDING);
    pc_agreements_settle(session);
    if (session)
        return 0;
    if (is_last) {
        pc_wait_until(all_is_sent, NULL);
        pc_await_remote_receipts();
    }
    int error = pc_final_barrier(pc_builtin_comm(PC_COMM_WORLD));
    if (!error && is_last)
        check_inboxes(add_unreceived);
    return error;
}

void pc_check_after_parting(const struct pc_session *session)
{
    struct findings warnings = {0};
    check_inboxes(add_unreceived);
    if (!session && pc_list_is_empty(&pc_other_jobs))
        check_inboxes(add_unmatched);
    for (size_t i = 0; i < PC_COUNT_OF(freeable); i++)
        add_objects(&warnings, freeable[i], "freed", is_leaked);
    tell(&warnings, 0);
}
