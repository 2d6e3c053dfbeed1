#include "launcher/plan.h"

#include "base/error.h"
#include "base/memory.h"
#include "launcher/layout.h"
#include "launcher/options.h"

#include <string.h>

static bool next_is(const struct parser *parser, const char *word)
{
    return *parser->next && strcmp(*parser->next, word) == 0;
}

static bool read_program(struct parser *parser)
{
    parser->program = pc_order_add(&parser->plan->order);
    while (*parser->next && **parser->next == '-' && !next_is(parser, "--"))
        if (!options_read_next(parser) || parser->wish != WISH_RUN)
            return false;
    parser->next += next_is(parser, "--");
    while (*parser->next && !next_is(parser, ":"))
        pc_words_add(&parser->program->arguments, *parser->next++);
    return parser->program->arguments.count ||
           pc_fail(false, "no program to run. Try `mpiexec -n 4 ./program`, or `mpiexec --help`.");
}

/* 0 if the options do not say. */
static int ranks_per_host(const struct parser *parser)
{
    return parser->ranks_per_host ? parser->ranks_per_host
                                  : placement_ranks(&parser->plan->placement);
}

/* For a program that has no -n; 0 if nothing else gives its size. */
static int default_ranks(const struct parser *parser, const struct pc_hosts *hosts)
{
    if (parser->plan->order.count > 1)
        return parser->ranks_per_host;
    return hosts->count ? layout_room(hosts, ranks_per_host(parser)) : ranks_per_host(parser);
}

/* Global options may come after a program, so this waits until all are read. */
static bool complete(struct parser *parser, struct pc_program *program, const struct scope *local)
{
    if (!parser->global.inherit_none && !local->inherit_none)
        pc_program_inherit(program);
    for (int i = 0; i < parser->global.set.count; i++)
        pc_program_assign(program, parser->global.set.items[i]);
    for (int i = 0; i < local->set.count; i++)
        pc_program_assign(program, local->set.items[i]);
    int ranks = program->ranks ? program->ranks : default_ranks(parser, &local->hosts);
    return pc_order_set_ranks(&parser->plan->order, program, ranks ? ranks : 1);
}

/* A list of hosts serves the programs up to the next list; the first, also those before it. */
static bool lay_out(struct parser *parser, const struct scope *locals)
{
    struct plan *plan = parser->plan;
    const struct pc_hosts *hosts = NULL;
    int per_host = ranks_per_host(parser), ranks = 0;
    for (int i = 0; i < plan->order.count; i++) {
        if (hosts && locals[i].hosts.count) {
            layout_deal(&plan->layout, hosts, per_host, ranks);
            ranks = 0;
        }
        hosts = locals[i].hosts.count ? &locals[i].hosts : hosts;
        ranks += plan->order.programs[i].ranks;
    }
    if (hosts)
        layout_deal(&plan->layout, hosts, per_host, ranks);
    return hosts || !per_host || !plan->via ||
           pc_fail(false, "with --via, a number of ranks for each host needs a list of hosts.");
}

static bool read_programs(struct parser *parser)
{
    struct pc_order *order = &parser->plan->order;
    struct scope *locals = NULL;
    bool good;
    do {
        parser->local = (struct scope){0};
        good = read_program(parser);
        locals = pc_resize(locals, (size_t)order->count, sizeof *locals);
        locals[order->count - 1] = parser->local;
    } while (good && *parser->next++);
    for (int i = 0; i < order->count; i++)
        good = good && complete(parser, &order->programs[i], &locals[i]);
    good = good && lay_out(parser, locals);
    for (int i = 0; i < order->count; i++) {
        pc_words_free(&locals[i].set);
        pc_hosts_free(&locals[i].hosts);
    }
    free(locals);
    pc_words_free(&parser->global.set);
    return good;
}

enum wish plan_from_command_line(struct plan *plan, char *const *words)
{
    *plan = (struct plan){.grace_seconds = DEFAULT_GRACE_SECONDS};
    struct parser parser = {.plan = plan, .next = words};
    if (!options_read_variables(&parser) || !read_programs(&parser))
        return parser.wish == WISH_RUN ? WISH_UNCLEAR : parser.wish;
    if (plan->input_rank >= plan->order.size)
        return pc_fail(WISH_UNCLEAR, "--stdin: the job has no rank %d.", plan->input_rank);
    return WISH_RUN;
}

void plan_free(struct plan *plan)
{
    pc_order_free(&plan->order);
    free(plan->file_patterns[0]);
    free(plan->file_patterns[1]);
    free(plan->trace_path);
    pc_hosts_free(&plan->layout);
    free(plan->via);
    pc_words_free(&plan->via_options);
    pc_words_free(&plan->hydra_options);
    pc_words_free(&plan->prrte_options);
}
