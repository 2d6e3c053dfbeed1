// ranks: 1 2 3 5
// threads
// Random views, lengths, forms of call and stripe settings give the file that a plain array of
// bytes predicts, both through MPI and on disk.
#include "files.h"
#include "random.h"

enum { TRIALS = 30, STEPS = 24, ROOM = 1 << 19, MOST_RANKS = 8, MOST_BLOCKS = 12, SPARE = 0xee };

static struct random dice;
static unsigned char model[ROOM], disk[ROOM], memory[2 * ROOM];
static char hints[256];
static int model_size, rank, size;

static int between(int least, int most)
{
    return random_between(&dice, least, most);
}

/* Small and large values are equally likely. */
static int up_to(int most)
{
    return between(1, 1 + (most - 1) / (1 << between(0, 8)));
}

/* One rank's view, and the part of its stream that it accesses. */
struct part {
    int displacement, extent, size, count;
    int lengths[MOST_BLOCKS];
    MPI_Aint starts[MOST_BLOCKS];
    int position, bytes;
};

static int offset_of(const struct part *part, int position)
{
    int block = 0, inside = position % part->size;
    while (inside >= part->lengths[block])
        inside -= part->lengths[block++];
    return part->displacement + position / part->size * part->extent + (int)part->starts[block] +
           inside;
}

static void add_block(struct part *part, int start, int length)
{
    part->starts[part->count] = start;
    part->lengths[part->count++] = length;
    part->size += length;
}

/* Deals blocks to the ranks. Some go to nobody and some to two; in a read, some step back. */
static void draw_parts(struct part *parts, bool reading, bool overlaps)
{
    int longest = between(0, 9) ? up_to(600) : 150000, holes = between(0, 2), end = 0;
    int displacement = between(0, 1) * up_to(5000);
    memset(parts, 0, MOST_RANKS * sizeof *parts);
    for (int i = between(1, MOST_BLOCKS); i > 0 && end < ROOM / 8; i--) {
        int length = between(1, longest), owner = between(0, size - 1 + !holes);
        int twin = reading ? between(0, size) : between(0, 4 * size);
        for (int each = 0; each < size; each++)
            if (each == owner || each == twin || (reading && twin == size))
                add_block(&parts[each], end, length);
        end += overlaps && i > 1 ? between(0, length) : length;
    }
    int tiles = up_to((ROOM - 160000) / (end + longest) / (overlaps ? 16 : 1) + 1);
    bool whole = between(0, 1);
    for (struct part *part = parts; part < parts + size; part++) {
        part->displacement = displacement;
        part->extent = end;
        int total = part->size * tiles < ROOM ? part->size * tiles : ROOM - 1;
        part->position = whole ? 0 : between(0, total);
        part->bytes = whole ? total : between(0, total - part->position);
    }
}

static void set_view(MPI_File file, const struct part *part)
{
    MPI_Datatype blocks, tile;
    MPI_Type_create_hindexed(part->count, part->lengths, part->starts, MPI_BYTE, &blocks);
    MPI_Type_create_resized(blocks, between(-9, 9), part->extent, &tile);
    MPI_Type_commit(&tile);
    MPI_File_set_view(file, part->displacement, MPI_BYTE, tile, "native", MPI_INFO_NULL);
    MPI_Type_free(&blocks);
    MPI_Type_free(&tile);
}

static MPI_Status write_somehow(MPI_File file, MPI_Offset at, int count, MPI_Datatype type)
{
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    int form = between(0, 5);
    if (form == 0)
        MPI_File_write_at(file, at, memory, count, type, &status);
    else if (form == 1)
        MPI_File_iwrite_at(file, at, memory, count, type, &request);
    else if (form == 2)
        MPI_File_iwrite_at_all(file, at, memory, count, type, &request);
    else
        MPI_File_write_at_all(file, at, memory, count, type, &status);
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, &status);
    return status;
}

static MPI_Status read_somehow(MPI_File file, MPI_Offset at, int count, MPI_Datatype type)
{
    MPI_Status status;
    MPI_Request request = MPI_REQUEST_NULL;
    int form = between(0, 5);
    if (form == 0)
        MPI_File_read_at(file, at, memory, count, type, &status);
    else if (form == 1)
        MPI_File_iread_at(file, at, memory, count, type, &request);
    else if (form == 2)
        MPI_File_iread_at_all(file, at, memory, count, type, &request);
    else
        MPI_File_read_at_all(file, at, memory, count, type, &status);
    if (request != MPI_REQUEST_NULL)
        MPI_Wait(&request, &status);
    return status;
}

/* Bytes that lie `spacing` apart in memory. */
static MPI_Datatype spaced_bytes(int spacing)
{
    MPI_Datatype type;
    MPI_Type_create_resized(MPI_BYTE, 0, spacing, &type);
    MPI_Type_commit(&type);
    return type;
}

/* A byte's value depends only on its offset, so ranks that overlap agree on it. */
static void write_step(MPI_File file)
{
    struct part parts[MOST_RANKS];
    size_t spacing = (size_t)between(1, 2);
    unsigned seed = (unsigned)between(0, 1000);
    draw_parts(parts, false, false);
    for (const struct part *part = parts; part < parts + size; part++)
        for (int i = 0; i < part->bytes; i++) {
            int offset = offset_of(part, part->position + i);
            CHECK(offset < ROOM);
            model[offset] = pattern_byte(seed, (size_t)offset);
            model_size = offset >= model_size ? offset + 1 : model_size;
            if (part == &parts[rank])
                memory[i * spacing] = model[offset];
        }
    MPI_Datatype type = spaced_bytes((int)spacing);
    set_view(file, &parts[rank]);
    MPI_Status status = write_somehow(file, parts[rank].position, parts[rank].bytes, type);
    CHECK_EQ(count_in(&status, type), parts[rank].bytes);
    MPI_Type_free(&type);
}

/* Only a file that is not open for writing may have a view that overlaps itself. */
static void read_step(MPI_File file)
{
    bool overlaps = !between(0, 3);
    if (overlaps)
        file = open_file("data", MPI_MODE_RDONLY, hints);
    struct part parts[MOST_RANKS], *own = &parts[rank];
    int spacing = between(1, 2), there = 0;
    draw_parts(parts, true, overlaps);
    while (there < own->bytes && offset_of(own, own->position + there) < model_size)
        there++;
    memset(memory, SPARE, (size_t)own->bytes * spacing + 1);
    MPI_Datatype type = spaced_bytes(spacing);
    set_view(file, own);
    MPI_Status status = read_somehow(file, own->position, own->bytes, type);
    CHECK_EQ(count_in(&status, type), there);
    for (int i = 0; i <= own->bytes * spacing; i++) {
        bool is_data = i % spacing == 0 && i / spacing < there;
        CHECK_EQ(memory[i], is_data ? model[offset_of(own, own->position + i / spacing)] : SPARE);
    }
    MPI_Type_free(&type);
    if (overlaps)
        MPI_File_close(&file);
}

static void resize_step(MPI_File file)
{
    int wanted = up_to(ROOM) - 1;
    if (between(0, 2)) {
        MPI_File_set_size(file, wanted);
        memset(model + wanted, 0, (size_t)(ROOM - wanted));
        model_size = wanted;
    } else {
        MPI_File_preallocate(file, wanted);
        model_size = wanted > model_size ? wanted : model_size;
    }
}

/* Follows the description of the layout, with nothing of the library's. */
static void check_subfiles(int count, int stripe)
{
    struct stat stub;
    long end = 0;
    CHECK(stat("data", &stub) == 0 && stub.st_size == 0);
    for (int k = 0; k < count; k++) {
        char path[256];
        snprintf(path, sizeof path, "data.subfile_%lu_%0*d_of_%d", (unsigned long)stub.st_ino,
                 count < 10 ? 1 : 2, k + 1, count);
        long length = read_whole(path, disk, sizeof disk);
        for (long place = 0, offset;
             (offset = (place / stripe * count + k) * stripe + place % stripe) < model_size ||
             place < length;
             place++) {
            CHECK(offset < model_size);
            CHECK_EQ(place < length ? disk[place] : 0, model[offset]);
            end = place < length && offset >= end ? offset + 1 : end;
        }
    }
    CHECK_EQ(end, model_size);
}

static void check_disk(int subfiles, int stripe)
{
    if (subfiles) {
        check_subfiles(subfiles, stripe);
    } else {
        CHECK_EQ(read_whole("data", disk, sizeof disk), model_size);
        CHECK(memcmp(disk, model, (size_t)model_size) == 0);
    }
    MPI_File alone = open_on(MPI_COMM_SELF, "data", MPI_MODE_RDONLY | MPI_MODE_DELETE_ON_CLOSE, "");
    MPI_Status status;
    MPI_File_read(alone, disk, ROOM, MPI_BYTE, &status);
    MPI_File_close(&alone);
    CHECK_EQ(count_in(&status, MPI_BYTE), model_size);
    CHECK(memcmp(disk, model, (size_t)model_size) == 0);
    CHECK_EQ(find_paths("data*", NULL), 0);
}

static void run_trial(int trial)
{
    int subfiles = trial % 2 ? 0 : trial % 20 == 2 ? 70 : between(1, 7), stripe = up_to(2000);
    stripe *= between(0, 1) ? 1 : 64;
    snprintf(hints, sizeof hints,
             "parcell_subfiles=%d parcell_stripe_size=%d parcell_concentrators=%d "
             "cb_buffer_size=%d",
             subfiles, stripe, between(0, size), 1000 + up_to(400000));
    memset(model, 0, sizeof model);
    model_size = 0;
    MPI_File file = open_file("data", NEW_FILE, hints);
    MPI_File_set_atomicity(file, between(0, 7) == 0);
    for (int step = 0; step < STEPS; step++) {
        int kind = between(0, 8);
        (kind < 4 ? write_step : kind < 8 ? read_step : resize_step)(file);
        MPI_Barrier(MPI_COMM_WORLD);
        CHECK_EQ(size_of(file), model_size);
    }
    MPI_File_close(&file);
    if (rank == 0)
        check_disk(subfiles, stripe);
    MPI_Barrier(MPI_COMM_WORLD);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    rank = world_rank();
    size = world_size();
    dice = random_stream((uint64_t)size << 32);
    for (int trial = 0; trial < TRIALS; trial++)
        run_trial(trial);
    MPI_Finalize();
    return 0;
}
