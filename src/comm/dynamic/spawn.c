#include "comm/dynamic/spawn.h"

#include "base/error.h"
#include "base/lane.h"
#include "base/memory.h"
#include "collective/collective.h"
#include "comm/dynamic/connection.h"
#include "comm/dynamic/wait.h"
#include "comm/hints.h"
#include "job/hosts.h"
#include "job/job.h"
#include "job/order.h"

#include <string.h>
#include <unistd.h>

/* Not held, so that freeing it ends the connection. Its destructor is wrapped to tell us. */
static struct pc_comm *parent;
static void (*destroy_comm)(struct pc_object *object);

static void destroy_parent(struct pc_object *object)
{
    parent = NULL;
    destroy_comm(object);
}

static char *copy_hint(const struct pc_info *info, const char *key)
{
    const char *value = pc_info_lookup(info, key);
    return value ? pc_clone_string(value) : NULL;
}

static void hint_to_variable(struct pc_program *program, const char *value, const char *variable)
{
    if (value)
        pc_words_format(&program->environment, "%s=%s", variable, value);
}

static bool check_hosts(const char *list, const char *file)
{
    struct pc_hosts hosts = {0};
    bool good =
        (!list || pc_hosts_in_list(&hosts, list)) && (!file || pc_hosts_in_file(&hosts, file));
    if (good && pc_hosts_other(&hosts))
        good = pc_fail(false, "\"%.80s\" is not this host (%s), and Parcell spawns only here.",
                       pc_hosts_other(&hosts), pc_this_host());
    pc_hosts_free(&hosts);
    return good;
}

static bool check_hints(const struct pc_info *info)
{
    const char *handler = pc_info_lookup(info, "mpi_initial_errhandler");
    return check_hosts(pc_info_lookup(info, "host"), pc_info_lookup(info, "hostfile")) &&
           (!handler || pc_check_errhandler_name(handler));
}

static void apply_hints(struct pc_program *program, const struct pc_info *info)
{
    program->folder = copy_hint(info, "wdir");
    program->path = copy_hint(info, "path");
    hint_to_variable(program, pc_info_lookup(info, "mpi_initial_errhandler"),
                     PC_ERRHANDLER_VARIABLE);
    hint_to_variable(program, pc_info_lookup(info, PC_MEMORY_KINDS_KEY), PC_MEMORY_KINDS_VARIABLE);
    char *lines = copy_hint(info, "env");
    for (char *rest = lines, *line; (line = strsep(&rest, "\n"));)
        if (strchr(line, '='))
            pc_program_assign(program, line);
    free(lines);
}

static int add_program(struct pc_order *order, const char *command, char **argv, int ranks,
                       const struct pc_info *info)
{
    struct pc_program *program = pc_order_add(order);
    if (!command)
        return pc_fail(PC_ERR_ARG, "command %d is NULL.", order->count - 1);
    if (ranks < 0)
        return pc_fail(PC_ERR_ARG, "maxprocs is %d, and must not be negative.", ranks);
    if (!pc_order_set_ranks(order, program, ranks))
        return PC_ERR_SPAWN;
    pc_words_add(&program->arguments, command);
    pc_words_extend(&program->arguments, argv);
    pc_program_inherit(program);
    program->origin = getcwd(NULL, 0);
    apply_hints(program, info);
    return 0;
}

static int make_order(struct pc_order *order, int count, char *const *commands, char **const *argvs,
                      const int *maxprocs, struct pc_info *const *infos)
{
    if (count < 1)
        return pc_fail(PC_ERR_ARG, "count is %d, and must be positive.", count);
    if (!commands || !maxprocs)
        return pc_fail(PC_ERR_ARG, "array_of_%s is NULL.", commands ? "maxprocs" : "commands");
    for (int i = 0; i < count; i++) {
        int error = add_program(order, commands[i], argvs ? argvs[i] : NULL, maxprocs[i], infos[i]);
        if (error) {
            order->size = 0;
            return error;
        }
    }
    for (int i = 0; i < count; i++)
        if (!check_hints(infos[i]))
            return PC_ERR_SPAWN;
    return order->size ? 0 : pc_fail(PC_ERR_ARG, "maxprocs is 0, so there is nothing to start.");
}

static bool send_order(const struct pc_order *order, uint64_t port)
{
    struct pc_note note = {.verb = PC_VERB_SPAWN, .key = port};
    size_t size;
    char *bytes = pc_order_encode(order, &size);
    bool wrapped = pc_note_add_parcel(&note, bytes, size);
    free(bytes);
    return wrapped && pc_wait_for_answer(pc_self.launch, &note);
}

/* Returns a link to the children's rank 0, or -1. */
static int start_children(const struct pc_order *order)
{
    uint64_t port = pc_link_new_key();
    int listener = pc_job_need_launcher() ? -1 : pc_link_listen(port);
    if (listener < 0)
        return -1;
    const char *if_gone = "the children's rank 0 has ended without meeting its parents. It must "
                          "call MPI_Init; a session is not enough.";
    int link = send_order(order, port) ? pc_connection_answer_once(listener, if_gone) : -1;
    close(listener);
    return link;
}

static int share_number(struct pc_comm *comm, int root, int *number)
{
    struct pc_data data = pc_bytes(number, sizeof *number);
    return pc_bcast(&data, root, comm, PC_BLOCKING);
}

int pc_comm_spawn_multiple(int count, char *const *commands, char **const *argvs,
                           const int *maxprocs, struct pc_info *const *infos, int root,
                           struct pc_comm *comm, struct pc_comm **result, int *asked)
{
    struct pc_order order = {0};
    int error = pc_connection_check(comm, root);
    if (error)
        return error;
    int fault =
        comm->rank == root ? make_order(&order, count, commands, argvs, maxprocs, infos) : 0;
    *asked = order.size;
    error = share_number(comm, root, asked);
    int link = comm->rank == root && !fault && !error ? start_children(&order) : -1;
    pc_order_free(&order);
    struct pc_connection connection = {link, fault ? fault : PC_ERR_SPAWN, .one_launcher = true};
    return error ? error : pc_connection_build(comm, root, connection, result);
}

int pc_comm_spawn(const char *command, char **argv, int maxprocs, struct pc_info *info, int root,
                  struct pc_comm *comm, struct pc_comm **result, int *asked)
{
    return pc_comm_spawn_multiple(1, (char *const *)&command, &argv, &maxprocs, &info, root, comm,
                                  result, asked);
}

int pc_parent_connect(void)
{
    if (!pc_self.parent_port)
        return 0;
    /* For a report on this wait. A call that may come at any time is not noted on entry. */
    pc_lane.call = (struct pc_user_call){.name = "MPI_Init", .subject = PC_COMM_WORLD};
    int link = pc_self.rank == 0 ? pc_connection_call(pc_self.parent_port, PC_NO_DEADLINE) : -1;
    struct pc_connection connection = {link, PC_ERR_OTHER, .one_launcher = true};
    if (pc_connection_build(pc_builtin_comm(PC_COMM_WORLD), 0, connection, &parent))
        return pc_fail(PC_ERR_OTHER, "cannot reach the job that spawned this one: %s",
                       pc_failure());
    parent->entity.name = pc_clone_string("MPI_COMM_PARENT");
    destroy_comm = parent->entity.object.destroy;
    parent->entity.object.destroy = destroy_parent;
    pc_object_publish(&parent->entity.object);
    return 0;
}

int pc_comm_get_parent(uint32_t *handle)
{
    *handle = parent && parent->entity.object.users ? parent->entity.object.handle : PC_COMM_NULL;
    return 0;
}
