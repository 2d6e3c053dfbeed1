// helper
/* impatient TIMEOUT: waits at a port that nobody calls, in a locale with a decimal comma. */
#include "talk.h"

#include <locale.h>

int main(int argc, char **argv)
{
    char port[MPI_MAX_PORT_NAME];
    MPI_Comm comm;
    CHECK(argc == 2 && setlocale(LC_NUMERIC, "comma"));
    CHECK_TEXT(localeconv()->decimal_point, ",");
    MPI_Init(NULL, NULL);
    MPI_Comm_set_errhandler(MPI_COMM_SELF, MPI_ERRORS_RETURN);
    MPI_Info brief = hint("timeout", argv[1]);
    MPI_Open_port(MPI_INFO_NULL, port);
    CHECK_ERROR(MPI_Comm_accept(port, brief, 0, MPI_COMM_SELF, &comm), MPI_ERR_PORT, "timeout");
    MPI_Close_port(port);
    MPI_Info_free(&brief);
    return MPI_Finalize();
}
