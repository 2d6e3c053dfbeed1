// ranks: 1 3
// env: PARCELL_SUBFILES=2 PARCELL_STRIPE_SIZE=10
// env: PARCELL_PRETEND_HOSTS=3 PARCELL_SUBFILES=2 PARCELL_STRIPE_SIZE=10
// Each form of reading and writing puts its data in the right place, counts it, and moves only the
// pointer that it should.
#include "files.h"

enum { LENGTH = 7, OWN_FORMS = 10, SHARED_FORMS = 8, FIRST_ORDERED = 4 };

static MPI_File file;
static MPI_Offset offset;
static MPI_Request request = MPI_REQUEST_NULL;
static MPI_Status status;
static int data[LENGTH];

static void write_at_offset(int form)
{
    switch (form) {
    case 0:
        MPI_File_write_at(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 1:
        MPI_File_write_at_c(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 2:
        MPI_File_iwrite_at(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 3:
        MPI_File_iwrite_at_c(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 4:
        MPI_File_write_at_all(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 5:
        MPI_File_write_at_all_c(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 6:
        MPI_File_iwrite_at_all(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 7:
        MPI_File_iwrite_at_all_c(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 8:
        MPI_File_write_at_all_begin(file, offset, data, LENGTH, MPI_INT);
        MPI_File_write_at_all_end(file, data, &status);
        break;
    case 9:
        MPI_File_write_at_all_begin_c(file, offset, data, LENGTH, MPI_INT);
        MPI_File_write_at_all_end(file, data, &status);
        break;
    }
}

static void read_at_offset(int form)
{
    switch (form) {
    case 0:
        MPI_File_read_at(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 1:
        MPI_File_read_at_c(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 2:
        MPI_File_iread_at(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 3:
        MPI_File_iread_at_c(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 4:
        MPI_File_read_at_all(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 5:
        MPI_File_read_at_all_c(file, offset, data, LENGTH, MPI_INT, &status);
        break;
    case 6:
        MPI_File_iread_at_all(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 7:
        MPI_File_iread_at_all_c(file, offset, data, LENGTH, MPI_INT, &request);
        break;
    case 8:
        MPI_File_read_at_all_begin(file, offset, data, LENGTH, MPI_INT);
        MPI_File_read_at_all_end(file, data, &status);
        break;
    case 9:
        MPI_File_read_at_all_begin_c(file, offset, data, LENGTH, MPI_INT);
        MPI_File_read_at_all_end(file, data, &status);
        break;
    }
}

static void write_at_pointer(int form)
{
    switch (form) {
    case 0:
        MPI_File_write(file, data, LENGTH, MPI_INT, &status);
        break;
    case 1:
        MPI_File_write_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 2:
        MPI_File_iwrite(file, data, LENGTH, MPI_INT, &request);
        break;
    case 3:
        MPI_File_iwrite_c(file, data, LENGTH, MPI_INT, &request);
        break;
    case 4:
        MPI_File_write_all(file, data, LENGTH, MPI_INT, &status);
        break;
    case 5:
        MPI_File_write_all_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 6:
        MPI_File_iwrite_all(file, data, LENGTH, MPI_INT, &request);
        break;
    case 7:
        MPI_File_iwrite_all_c(file, data, LENGTH, MPI_INT, &request);
        break;
    case 8:
        MPI_File_write_all_begin(file, data, LENGTH, MPI_INT);
        MPI_File_write_all_end(file, data, &status);
        break;
    case 9:
        MPI_File_write_all_begin_c(file, data, LENGTH, MPI_INT);
        MPI_File_write_all_end(file, data, &status);
        break;
    }
}

static void read_at_pointer(int form)
{
    switch (form) {
    case 0:
        MPI_File_read(file, data, LENGTH, MPI_INT, &status);
        break;
    case 1:
        MPI_File_read_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 2:
        MPI_File_iread(file, data, LENGTH, MPI_INT, &request);
        break;
    case 3:
        MPI_File_iread_c(file, data, LENGTH, MPI_INT, &request);
        break;
    case 4:
        MPI_File_read_all(file, data, LENGTH, MPI_INT, &status);
        break;
    case 5:
        MPI_File_read_all_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 6:
        MPI_File_iread_all(file, data, LENGTH, MPI_INT, &request);
        break;
    case 7:
        MPI_File_iread_all_c(file, data, LENGTH, MPI_INT, &request);
        break;
    case 8:
        MPI_File_read_all_begin(file, data, LENGTH, MPI_INT);
        MPI_File_read_all_end(file, data, &status);
        break;
    case 9:
        MPI_File_read_all_begin_c(file, data, LENGTH, MPI_INT);
        MPI_File_read_all_end(file, data, &status);
        break;
    }
}

static void write_at_shared(int form)
{
    switch (form) {
    case 0:
        MPI_File_write_shared(file, data, LENGTH, MPI_INT, &status);
        break;
    case 1:
        MPI_File_write_shared_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 2:
        MPI_File_iwrite_shared(file, data, LENGTH, MPI_INT, &request);
        break;
    case 3:
        MPI_File_iwrite_shared_c(file, data, LENGTH, MPI_INT, &request);
        break;
    case 4:
        MPI_File_write_ordered(file, data, LENGTH, MPI_INT, &status);
        break;
    case 5:
        MPI_File_write_ordered_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 6:
        MPI_File_write_ordered_begin(file, data, LENGTH, MPI_INT);
        MPI_File_write_ordered_end(file, data, &status);
        break;
    case 7:
        MPI_File_write_ordered_begin_c(file, data, LENGTH, MPI_INT);
        MPI_File_write_ordered_end(file, data, &status);
        break;
    }
}

static void read_at_shared(int form)
{
    switch (form) {
    case 0:
        MPI_File_read_shared(file, data, LENGTH, MPI_INT, &status);
        break;
    case 1:
        MPI_File_read_shared_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 2:
        MPI_File_iread_shared(file, data, LENGTH, MPI_INT, &request);
        break;
    case 3:
        MPI_File_iread_shared_c(file, data, LENGTH, MPI_INT, &request);
        break;
    case 4:
        MPI_File_read_ordered(file, data, LENGTH, MPI_INT, &status);
        break;
    case 5:
        MPI_File_read_ordered_c(file, data, LENGTH, MPI_INT, &status);
        break;
    case 6:
        MPI_File_read_ordered_begin(file, data, LENGTH, MPI_INT);
        MPI_File_read_ordered_end(file, data, &status);
        break;
    case 7:
        MPI_File_read_ordered_begin_c(file, data, LENGTH, MPI_INT);
        MPI_File_read_ordered_end(file, data, &status);
        break;
    }
}

/* Each int of the file holds its own index plus `salt`. */
static void run(void (*call)(int), int form, bool writes, MPI_Offset first, int salt)
{
    for (int i = 0; i < LENGTH; i++)
        data[i] = writes ? (int)first + i + salt : -1;
    memset(&status, 0, sizeof status);
    call(form);
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, &status);
    CHECK_EQ(count_in(&status, MPI_INT), LENGTH);
    for (int i = 0; i < LENGTH; i++)
        CHECK_EQ(data[i], first + i + salt);
}

static void check_pointers(MPI_Offset individual, MPI_Offset shared)
{
    MPI_Offset found;
    MPI_Barrier(MPI_COMM_WORLD);
    MPI_File_get_position(file, &found);
    CHECK_EQ(found, individual);
    MPI_File_get_position_shared(file, &found);
    CHECK_EQ(found, shared);
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_file(int salt)
{
    for (int i = 0, value; i < LENGTH * world_size(); i++) {
        MPI_File_read_at(file, i, &value, 1, MPI_INT, MPI_STATUS_IGNORE);
        CHECK_EQ(value, i + salt);
    }
    MPI_Barrier(MPI_COMM_WORLD);
}

static void check_own_forms(int form)
{
    offset = (MPI_Offset)LENGTH * world_rank();
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    run(write_at_offset, form, true, offset, 100 * form);
    run(read_at_offset, form, false, offset, 100 * form);
    check_pointers(0, 0);
    check_file(100 * form);

    MPI_File_seek(file, offset, MPI_SEEK_CUR);
    run(write_at_pointer, form, true, offset, -100 * form);
    check_pointers(offset + LENGTH, 0);
    MPI_File_seek(file, -LENGTH, MPI_SEEK_CUR);
    run(read_at_pointer, form, false, offset, -100 * form);
    check_pointers(offset + LENGTH, 0);
    check_file(-100 * form);
}

static void run_in_rank_order(void (*call)(int), int form, bool writes)
{
    MPI_File_seek_shared(file, 0, MPI_SEEK_SET);
    for (int rank = 0; rank < world_size(); rank++) {
        if (rank == (form < FIRST_ORDERED ? world_rank() : 0))
            run(call, form, writes, offset, 7 * form);
        MPI_Barrier(MPI_COMM_WORLD);
    }
    check_pointers(0, (MPI_Offset)LENGTH * world_size());
}

int main(void)
{
    MPI_Init(NULL, NULL);
    file = open_file("data", SCRATCH_FILE, "");
    MPI_File_set_view(file, 3, MPI_INT, MPI_INT, "native", MPI_INFO_NULL);
    for (int form = 0; form < OWN_FORMS; form++)
        check_own_forms(form);
    MPI_File_seek(file, 0, MPI_SEEK_SET);
    for (int form = 0; form < SHARED_FORMS; form++) {
        run_in_rank_order(write_at_shared, form, true);
        run_in_rank_order(read_at_shared, form, false);
        check_file(7 * form);
    }
    MPI_File_close(&file);
    CHECK(file == MPI_FILE_NULL);
    MPI_Finalize();
    return 0;
}
