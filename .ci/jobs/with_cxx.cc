// What needs the library's help in MPICH's C++ classes: callbacks and exceptions.
#include <mpi.h>

#include <cassert>
#include <cstdio>

static int handled;

static void multiply(const void *left, void *right, int length, const MPI::Datatype &type)
{
    assert(type == MPI::INT);
    for (int i = 0; i < length; i++)
        static_cast<int *>(right)[i] *= static_cast<const int *>(left)[i];
}

static void handle(MPI::Comm &comm, int *code, ...)
{
    assert(comm.Get_size() == 4);
    handled = MPI::Get_error_class(*code);
}

static int copy_next(const MPI::Comm &, int, void *, void *value, void *copy, bool &keep)
{
    *static_cast<int **>(copy) = static_cast<int *>(value) + 1;
    keep = true;
    return MPI::SUCCESS;
}

static int class_thrown_by_bad_root(MPI::Intracomm &comm)
{
    try {
        comm.Bcast(&handled, 1, MPI::INT, 99);
    } catch (MPI::Exception &thrown) {
        return thrown.Get_error_class();
    }
    return MPI::SUCCESS;
}

int main()
{
    MPI::Init();
    int rank = MPI::COMM_WORLD.Get_rank(), product = rank + 1, numbers[2], *copied;
    MPI::Op op;
    op.Init(multiply, true);
    MPI::COMM_WORLD.Allreduce(MPI::IN_PLACE, &product, 1, MPI::INT, op);
    op.Free();
    assert(product == 24);

    int key = MPI::Comm::Create_keyval(copy_next, MPI::Comm::NULL_DELETE_FN, nullptr);
    MPI::COMM_WORLD.Set_attr(key, numbers);
    MPI::Intracomm twin = MPI::COMM_WORLD.Dup();
    assert(twin.Get_attr(key, &copied) && copied == numbers + 1);

    twin.Set_errhandler(MPI::Comm::Create_errhandler(handle));
    assert(class_thrown_by_bad_root(twin) == MPI::SUCCESS && handled == MPI::ERR_ROOT);
    twin.Set_errhandler(MPI::ERRORS_THROW_EXCEPTIONS);
    assert(class_thrown_by_bad_root(twin) == MPI::ERR_ROOT);

    MPI::Finalize();
    if (rank == 0)
        std::puts("ok: C++");
}
