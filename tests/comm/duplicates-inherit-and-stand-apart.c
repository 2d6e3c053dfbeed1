// ranks: 2 5
#include "members.h"

#define OVERTAKING "mpi_assert_allow_overtaking"
#define ASSERTED_KINDS "mpi_assert_memory_alloc_kinds"

static int me, deletions;
static struct members world;

static void messages_stay_on_their_communicator(void)
{
    MPI_Comm comms[2];
    MPI_Request sends[2];
    int next = (me + 1) % world_size(), out[2] = {10, 11}, in;
    for (int i = 0; i < 2; i++) {
        MPI_Comm_dup(MPI_COMM_WORLD, &comms[i]);
        MPI_Isend(&out[i], 1, MPI_INT, next, 0, comms[i], &sends[i]);
    }
    for (int i = 1; i >= 0; i--) {
        MPI_Recv(&in, 1, MPI_INT, MPI_ANY_SOURCE, MPI_ANY_TAG, comms[i], MPI_STATUS_IGNORE);
        CHECK_EQ(in, out[i]);
    }
    for (int i = 0; i < 2; i++) {
        MPI_Wait(&sends[i], MPI_STATUS_IGNORE);
        MPI_Comm_free(&comms[i]);
    }
}

static void comparison_sees_members_and_order(void)
{
    MPI_Comm copy, reversed, inter = even_and_odd();
    MPI_Comm_dup(MPI_COMM_WORLD, &copy);
    MPI_Comm_split(MPI_COMM_WORLD, 0, -me, &reversed);
    CHECK_EQ(comparison_of(copy, copy), MPI_IDENT);
    CHECK_EQ(comparison_of(copy, MPI_COMM_WORLD), MPI_CONGRUENT);
    CHECK_EQ(comparison_of(copy, reversed), MPI_SIMILAR);
    CHECK_EQ(comparison_of(copy, MPI_COMM_SELF), MPI_UNEQUAL);
    CHECK_EQ(comparison_of(inter, MPI_COMM_SELF), MPI_UNEQUAL);
    MPI_Comm_free(&reversed);
    MPI_Comm_split(inter, 0, -me, &reversed);
    CHECK_EQ(comparison_of(inter, reversed), world.size > 2 ? MPI_SIMILAR : MPI_CONGRUENT);
    MPI_Comm_free(&reversed);
    MPI_Comm_free(&inter);
    MPI_Comm_free(&copy);
}

static int count_deletion(MPI_Comm comm, int key, void *value, void *state)
{
    (void)comm, (void)key, (void)value, (void)state;
    deletions++;
    return MPI_SUCCESS;
}

static void attributes_are_copied_at_the_call(void)
{
    MPI_Comm parent, copy;
    MPI_Request request;
    int key, before, after, found;
    void *value;
    MPI_Comm_create_keyval(MPI_COMM_DUP_FN, count_deletion, &key, NULL);
    MPI_Comm_dup(MPI_COMM_WORLD, &parent);
    MPI_Comm_set_attr(parent, key, &before);
    MPI_Comm_idup(parent, &copy, &request);
    MPI_Comm_set_attr(parent, key, &after);
    MPI_Comm_free(&parent);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    MPI_Comm_get_attr(copy, key, &value, &found);
    CHECK(found && value == &before);
    check_and_free(&copy, &world, NULL);
    CHECK_EQ(deletions, 3);
    MPI_Comm_free_keyval(&key);
}

static void check_returns_errors(MPI_Comm *comm)
{
    MPI_Errhandler handler;
    MPI_Comm_get_errhandler(*comm, &handler);
    CHECK(handler == MPI_ERRORS_RETURN);
    MPI_Errhandler_free(&handler);
    MPI_Comm_free(comm);
}

static void error_handlers_are_inherited(void)
{
    MPI_Comm comm, inter;
    MPI_Group group = group_of(&world);
    MPI_Comm_create_from_group(group, "", MPI_INFO_NULL, MPI_ERRORS_RETURN, &comm);
    check_returns_errors(&comm);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_RETURN);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    check_returns_errors(&comm);
    MPI_Comm_create_group(MPI_COMM_WORLD, group, 0, &comm);
    check_returns_errors(&comm);
    inter = even_and_odd();
    MPI_Intercomm_merge(inter, 0, &comm);
    check_returns_errors(&comm);
    check_returns_errors(&inter);
    MPI_Comm_set_errhandler(MPI_COMM_WORLD, MPI_ERRORS_ARE_FATAL);
    MPI_Group_free(&group);
}

static void set_hint(MPI_Comm comm, const char *key, const char *value)
{
    MPI_Info info = info_with(key, value);
    MPI_Comm_set_info(comm, info);
    MPI_Info_free(&info);
}

static void hints_are_kept_but_not_inherited(void)
{
    MPI_Comm hinted, copy;
    MPI_Request request;
    MPI_Info info = info_with(OVERTAKING, "true");
    MPI_Comm_dup_with_info(MPI_COMM_WORLD, info, &hinted);
    MPI_Comm_idup_with_info(MPI_COMM_WORLD, info, &copy, &request);
    MPI_Info_free(&info);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_TEXT(hint_of(copy, OVERTAKING), "true");
    MPI_Comm_free(&copy);
    MPI_Comm_dup(hinted, &copy);
    CHECK_TEXT(hint_of(copy, OVERTAKING), "false");
    MPI_Comm_free(&copy);

    set_hint(hinted, "unknown", "true");
    set_hint(hinted, OVERTAKING, "perhaps");
    set_hint(hinted, ASSERTED_KINDS, "system,mpi:alloc_mem");
    set_hint(hinted, ASSERTED_KINDS, "system,cuda");
    CHECK_TEXT(hint_of(hinted, "unknown"), "");
    CHECK_TEXT(hint_of(hinted, OVERTAKING), "true");
    CHECK_TEXT(hint_of(hinted, ASSERTED_KINDS), "system,mpi:alloc_mem");
    CHECK_TEXT(hint_of(hinted, "mpi_memory_alloc_kinds"), "mpi,system");
    MPI_Comm_free(&hinted);
}

/* Rank 0 frees its handle before rank 1 has even begun to send. */
static void freeing_is_local_and_spares_pending_operations(void)
{
    enum { BYTES = 1 << 20 };
    MPI_Comm comm;
    MPI_Request request;
    char *buffer = allocate(BYTES);
    MPI_Comm_dup(MPI_COMM_WORLD, &comm);
    if (me == 0) {
        MPI_Irecv(buffer, BYTES, MPI_BYTE, 1, 0, comm, &request);
        MPI_Comm_free(&comm);
        MPI_Barrier(MPI_COMM_WORLD);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
        CHECK(has_pattern(buffer, BYTES, 1));
    } else {
        MPI_Barrier(MPI_COMM_WORLD);
        fill_pattern(buffer, BYTES, 1);
        if (me == 1)
            MPI_Send(buffer, BYTES, MPI_BYTE, 0, 0, comm);
        MPI_Comm_free(&comm);
    }
    free(buffer);
}

static void joining_spares_user_messages_with_the_same_tag(void)
{
    int in = 0;
    MPI_Request request = MPI_REQUEST_NULL;
    if (me == 0)
        MPI_Irecv(&in, 1, MPI_INT, MPI_ANY_SOURCE, 0, MPI_COMM_WORLD, &request);
    MPI_Comm inter = even_and_odd();
    if (me == 1)
        MPI_Send(&(int){77}, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    CHECK_EQ(in, me == 0 ? 77 : 0);
    MPI_Comm_free(&inter);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    me = world_rank();
    world = members_from(0, world_size(), 1);
    messages_stay_on_their_communicator();
    comparison_sees_members_and_order();
    attributes_are_copied_at_the_call();
    error_handlers_are_inherited();
    hints_are_kept_but_not_inherited();
    freeing_is_local_and_spares_pending_operations();
    joining_spares_user_messages_with_the_same_tag();
    MPI_Finalize();
    return 0;
}
