// ranks: 2
// threads
#include "talk.h"

#include <pthread.h>

static char port[MPI_MAX_PORT_NAME];

static void names_belong_to_one_port(void)
{
    char service[MPI_MAX_PORT_NAME + 10], found[MPI_MAX_PORT_NAME];
    snprintf(service, sizeof service, "for %s", port);
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME, service);
    CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_ERR_SERVICE, service);
    CHECK_EQ(MPI_Publish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    CHECK_ERROR(MPI_Publish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE, "already");
    CHECK_ERROR(MPI_Unpublish_name(service, MPI_INFO_NULL, "other"), MPI_ERR_SERVICE, "other");
    CHECK_EQ(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_SUCCESS);
    CHECK_TEXT(found, port);
    CHECK_EQ(MPI_Unpublish_name(service, MPI_INFO_NULL, port), MPI_SUCCESS);
    CHECK_ERROR(MPI_Lookup_name(service, MPI_INFO_NULL, found), MPI_ERR_NAME, service);
}

static void waiting_can_time_out(void)
{
    MPI_Comm comm;
    MPI_Info brief = hint("timeout", "0.01"), odd = hint("timeout", "soon");
    CHECK_ERROR(MPI_Comm_accept(port, brief, 0, MPI_COMM_WORLD, &comm), MPI_ERR_PORT, "timeout");
    CHECK_ERROR(MPI_Comm_connect(port, brief, 0, MPI_COMM_WORLD, &comm), MPI_ERR_PORT, "timeout");
    CHECK_ERROR(MPI_Comm_connect(port, odd, 1, MPI_COMM_WORLD, &comm), MPI_ERR_INFO_VALUE, "soon");
    MPI_Info_free(&brief);
    MPI_Info_free(&odd);
}

/* Rank 1 connects only after a send that rank 0 must serve from within its accept. The caller that
 * gave up before is still in the port's queue. */
static void messages_move_while_accepting(void)
{
    MPI_Comm comm;
    MPI_Request request;
    int token = 0;
    MPI_Bcast(port, sizeof port, MPI_CHAR, 0, MPI_COMM_WORLD);
    if (world_rank() == 0) {
        MPI_Irecv(&token, 1, MPI_INT, 1, 0, MPI_COMM_WORLD, &request);
        CHECK_EQ(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_SUCCESS);
        MPI_Wait(&request, MPI_STATUS_IGNORE);
    } else {
        CHECK_ERROR(MPI_Comm_accept(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT,
                    "this process");
        MPI_Ssend(&token, 1, MPI_INT, 0, 0, MPI_COMM_WORLD);
        CHECK_EQ(MPI_Comm_connect(port, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_SUCCESS);
    }
    talk(comm, 1);
    part(&comm);
}

static void *accept_in_vain(void *name)
{
    MPI_Comm comm;
    CHECK_ERROR(MPI_Comm_accept(name, MPI_INFO_NULL, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT, name);
    return NULL;
}

static void a_closed_port_is_an_error(char *own)
{
    MPI_Comm comm;
    pthread_t thread;
    pthread_create(&thread, NULL, accept_in_vain, own);
    usleep(20000); /* either order must work; this makes the harder one likely */
    CHECK_EQ(MPI_Close_port(own), MPI_SUCCESS);
    pthread_join(thread, NULL);
    CHECK_ERROR(MPI_Close_port(own), MPI_ERR_PORT, own);
    CHECK_ERROR(MPI_Comm_connect(own, MPI_INFO_NULL, 1, MPI_COMM_WORLD, &comm), MPI_ERR_PORT,
                "has it open");
    const char *bad[] = {"", "tag#0$", "parcell-port-", "parcell-port-0123456789abcdef0",
                         "parcell-port-0123456789abcde"};
    for (int i = 0; i < COUNT_OF(bad); i++)
        CHECK_ERROR(MPI_Comm_connect(bad[i], MPI_INFO_NULL, 0, MPI_COMM_WORLD, &comm), MPI_ERR_PORT,
                    "is not a name");
    CHECK_ERROR(MPI_Comm_join(-1, &comm), MPI_ERR_ARG, "fd is -1");
}

int main(void)
{
    char own[MPI_MAX_PORT_NAME];
    int level;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_MULTIPLE, &level);
    return_errors();
    CHECK_EQ(MPI_Open_port(MPI_INFO_NULL, own), MPI_SUCCESS);
    memcpy(port, own, strlen(own) + 1);
    names_belong_to_one_port();
    waiting_can_time_out();
    messages_move_while_accepting();
    a_closed_port_is_an_error(own);
    return MPI_Finalize();
}
