#include "window/remarks.h"

#include "message/testimony.h"
#include "window/window.h"

#include <stdio.h>

/* Each of these gives what to say of a target's lock, or NULL. */
typedef const char *describer(const struct pc_target *target);

static const char *awaited(const struct pc_target *target)
{
    return target->in_line || target->traffic.asking ? "waiting for the lock" : NULL;
}

static const char *held(const struct pc_target *target)
{
    if (target->hold == PC_HOLD_NONE || awaited(target))
        return NULL;
    return target->hold == PC_HOLD_SHARED ? "holding a shared lock" : "holding the exclusive lock";
}

static void remark(struct pc_statement *statement, const char *what, const struct pc_win *win,
                   int first, int last)
{
    char name[PC_STATED_NAME];
    int line = 0;
    while (line < PC_STATED_REMARKS - 1 && *statement->remarks[line])
        line++;
    char *text = statement->remarks[line];
    pc_state_name(name, &win->entity);
    if (*text)
        snprintf(text, PC_STATED_REMARK, "and more locks");
    else if (first == last)
        snprintf(text, PC_STATED_REMARK, "%s on rank %d of %s", what, first, name);
    else
        snprintf(text, PC_STATED_REMARK, "%s on ranks %d-%d of %s", what, first, last, name);
}

static void remark_on_window(struct pc_statement *statement, const struct pc_win *win,
                             describer *describe)
{
    for (int first = 0, last = 0; first < win->ranks; first = ++last) {
        const char *what = describe(&win->targets[first]);
        while (last + 1 < win->ranks && describe(&win->targets[last + 1]) == what)
            last++;
        if (what)
            remark(statement, what, win, first, last);
    }
}

static void remark_on_windows(struct pc_statement *statement, describer *describe)
{
    const struct pc_handles *table = &pc_handle_tables[PC_KIND_WIN];
    for (uint32_t index = 0; index < table->slots; index++) {
        const struct pc_win *win = pc_handle_slot(table, index)->item;
        if (win && pc_win_is_passive(win))
            remark_on_window(statement, win, describe);
    }
}

void pc_remark_on_locks(struct pc_statement *statement)
{
    remark_on_windows(statement, awaited);
    remark_on_windows(statement, held);
}
