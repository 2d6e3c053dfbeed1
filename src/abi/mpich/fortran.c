/* Also the library's data symbols. A program may have its own copy of one, made as it is loaded, so
 * nothing here may assume where they are.
 */
#include "abi/mpich/fortran.h"

/* These only need addresses that no array has. */
static int unweighted, weights_empty, all_handles;

int *const MPI_UNWEIGHTED = &unweighted;
int *const MPI_WEIGHTS_EMPTY = &weights_empty;
struct MPI_ABI_T_pvar_handle *const MPI_T_PVAR_ALL_HANDLES = (MPI_T_pvar_handle)&all_handles;

MPI_Fint *MPI_F_STATUS_IGNORE, *MPI_F_STATUSES_IGNORE;
MPI_F08_status MPIR_F08_MPI_STATUS_IGNORE_OBJ, MPIR_F08_MPI_STATUSES_IGNORE_OBJ[1];
MPI_F08_status *MPI_F08_STATUS_IGNORE = &MPIR_F08_MPI_STATUS_IGNORE_OBJ;
MPI_F08_status *MPI_F08_STATUSES_IGNORE = MPIR_F08_MPI_STATUSES_IGNORE_OBJ;
int MPIR_fortran_true = 1, MPIR_fortran_false = 0;

static bool is_status(const void *status)
{
    return status && status != MPI_STATUS_IGNORE && status != MPI_F_STATUS_IGNORE &&
           status != MPI_F_STATUSES_IGNORE && status != MPI_F08_STATUS_IGNORE &&
           status != MPI_F08_STATUSES_IGNORE;
}

int abi_status_copy(const void *from, void *to)
{
    if (!is_status(from) || !is_status(to))
        return pc_fail(PC_ERR_ARG, "the %s argument is NULL or MPI_STATUS_IGNORE, not a status.",
                       is_status(from) ? "second" : "first");
    memmove(to, from, sizeof(MPI_Status));
    return 0;
}
