! What needs the library's help in Fortran: callbacks, attributes, special addresses and windows.
program with_fortran
  implicit none
  include 'mpif.h'
  external :: multiply, copy_doubled
  integer :: rank, ranks, error, op, key, twin, win, number, i
  integer, volatile :: counter
  integer(MPI_ADDRESS_KIND) :: value, zero = 0, bytes = 4
  logical :: found

  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, error)
  if (ranks /= 4) error stop 'size'

  call MPI_Op_create(multiply, .true., op, error)
  number = rank + 1
  call MPI_Allreduce(MPI_IN_PLACE, number, 1, MPI_INTEGER, op, MPI_COMM_WORLD, error)
  if (number /= 24) error stop 'operation'
  call MPI_Op_free(op, error)

  call MPI_Comm_create_keyval(copy_doubled, MPI_COMM_NULL_DELETE_FN, key, zero, error)
  call MPI_Comm_set_attr(MPI_COMM_WORLD, key, bytes, error)
  call MPI_Comm_dup(MPI_COMM_WORLD, twin, error)
  call MPI_Comm_get_attr(twin, key, value, found, error)
  if (.not. found .or. value /= 8) error stop 'attribute'
  call MPI_Comm_get_attr(MPI_COMM_WORLD, MPI_TAG_UB, value, found, error)
  if (.not. found .or. value /= huge(0)) error stop 'MPI_TAG_UB'

  counter = 0
  call MPI_Win_create(counter, bytes, 4, MPI_INFO_NULL, twin, win, error)
  call MPI_Win_get_attr(win, MPI_WIN_SIZE, value, found, error)
  if (.not. found .or. value /= 4) error stop 'MPI_WIN_SIZE'
  call MPI_Win_lock_all(0, win, error)
  do i = 1, 100
    call MPI_Fetch_and_op(1, number, MPI_INTEGER, mod(i, ranks), zero, MPI_SUM, win, error)
    call MPI_Win_flush_all(win, error)
  end do
  call MPI_Win_unlock_all(win, error)
  call MPI_Win_free(win, error)
  if (counter /= 100) error stop 'window'

  call MPI_Sendrecv_replace(number, 1, MPI_INTEGER, MPI_PROC_NULL, 0, MPI_PROC_NULL, 0, twin, &
                            MPI_STATUS_IGNORE, error)
  call MPI_Finalize(error)
  if (rank == 0) print '(a)', 'ok: Fortran'
end program

subroutine multiply(left, right, length, datatype)
  integer :: length, datatype, left(length), right(length)
  right = left * right
end subroutine

subroutine copy_doubled(comm, key, state, value, copy, keep, error)
  integer :: comm, key, error
  integer(8) :: state, value, copy
  logical :: keep
  copy = 2 * value
  keep = .true.
  error = 0
end subroutine
