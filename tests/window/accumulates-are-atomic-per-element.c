// ranks: 2 4
// env: PARCELL_PRETEND_HOSTS=3
/* All ranks add to the same elements of one rank, each in several ways at once. */
#include "windows.h"

#include <complex.h>

enum { ELEMENTS = 5000, ROUNDS = 60, SINGLES = 40, SWAPS = 300 };

struct element {
    MPI_Datatype type;
    size_t size;
};

static void make_number(const struct element *element, void *to, int value)
{
    int narrow = value;
    long wide = value;
    double complex both = value + value * I;
    memcpy(to,
           element->size == 4   ? (void *)&narrow
           : element->size == 8 ? (void *)&wide
                                : &both,
           element->size);
}

static void add_in_every_way(const struct window *w, int target, const struct element *element,
                             MPI_Aint start, const char *ones)
{
    static char before[ELEMENTS * 16];
    MPI_Datatype type = element->type, every_other;
    MPI_Aint size = (MPI_Aint)element->size;
    MPI_Type_vector(ELEMENTS / 2, 1, 2, type, &every_other);
    MPI_Type_commit(&every_other);
    MPI_Accumulate(ones, ELEMENTS, type, target, start, ELEMENTS, type, MPI_SUM, w->win);
    MPI_Accumulate(ones, ELEMENTS / 2, type, target, start, 1, every_other, MPI_SUM, w->win);
    MPI_Get_accumulate(ones, ELEMENTS / 2, type, before, ELEMENTS / 2, type, target, start + size,
                       1, every_other, MPI_SUM, w->win);
    MPI_Win_flush_local(target, w->win);
    for (int i = 0; i < ELEMENTS; i += ELEMENTS / SINGLES) {
        MPI_Accumulate(ones, 1, type, target, start + i * size, 1, type, MPI_SUM, w->win);
        MPI_Fetch_and_op(ones, before + i * size, type, target, start + i * size, MPI_SUM, w->win);
    }
    MPI_Win_flush_local(target, w->win);
    MPI_Type_free(&every_other);
}

static void no_sum_is_lost(enum flavor flavor, const struct element *element, int shift)
{
    static char ones[ELEMENTS * 16];
    for (int i = 0; i < ELEMENTS; i++)
        make_number(element, ones + i * element->size, 1);
    int target = shift % 2;
    struct window w = open_window(flavor, (MPI_Aint)sizeof ones + shift);
    MPI_Win_lock_all(0, w.win);
    for (int round = 0; round < repeats(ROUNDS); round++)
        add_in_every_way(&w, target, element, w.starts[target] + shift, ones);
    MPI_Win_unlock_all(w.win);
    MPI_Barrier(MPI_COMM_WORLD);
    for (int i = 0; i < ELEMENTS && world_rank() == target; i++) {
        char wanted[16];
        make_number(element, wanted,
                    repeats(ROUNDS) * world_size() * (i % (ELEMENTS / SINGLES) ? 2 : 4));
        CHECK(memcmp(w.memory + shift + i * element->size, wanted, element->size) == 0);
    }
    close_window(&w);
}

/* Each ticket comes out once, whether it is drawn by adding or by compare-and-swap. */
static void tickets_are_unique(enum flavor flavor)
{
    struct window w = open_window(flavor, sizeof(long));
    int total = 2 * repeats(SWAPS) * world_size(), *drawn = allocate(total * sizeof *drawn);
    MPI_Win_lock_all(0, w.win);
    for (int i = 0; i < repeats(SWAPS); i++) {
        long seen = fetch_and_op(&w, 1, 0, 0, MPI_SUM), guess;
        drawn[seen]++;
        do {
            guess = seen;
            long next = guess + 1;
            MPI_Compare_and_swap(&next, &guess, &seen, MPI_LONG, 0, w.starts[0], w.win);
            MPI_Win_flush(0, w.win);
        } while (seen != guess);
        drawn[seen]++;
    }
    MPI_Win_unlock_all(w.win);
    MPI_Allreduce(MPI_IN_PLACE, drawn, total, MPI_INT, MPI_SUM, MPI_COMM_WORLD);
    for (int i = 0; i < total; i++)
        CHECK_EQ(drawn[i], 1);
    free(drawn);
    close_window(&w);
}

/* The two halves of a pair are far enough apart to be torn. */
static void pairs_are_never_torn(enum flavor flavor)
{
    struct {
        long double value;
        int index;
    } mine = {0}, seen = {0};
    MPI_Aint at = 16 * 1024 - 16;
    struct window w = open_window(flavor, at + (MPI_Aint)sizeof mine);
    MPI_Win_lock_all(0, w.win);
    for (int i = 0; i < 5 * repeats(SWAPS); i++) {
        mine.value = mine.index = i * world_size() + world_rank();
        MPI_Fetch_and_op(&mine, &seen, MPI_LONG_DOUBLE_INT, 0, w.starts[0] + at,
                         i % 2 ? MPI_REPLACE : MPI_NO_OP, w.win);
        MPI_Win_flush(0, w.win);
        CHECK(seen.value == seen.index);
    }
    MPI_Win_unlock_all(w.win);
    close_window(&w);
}

int main(void)
{
    const struct element elements[] = {{MPI_INT, 4}, {MPI_LONG, 8}, {MPI_C_DOUBLE_COMPLEX, 16}};
    MPI_Init(NULL, NULL);
    for (enum flavor flavor = 0; flavor < FLAVORS; flavor++) {
        for (int i = 0; i < COUNT_OF(elements); i++) {
            no_sum_is_lost(flavor, &elements[i], 0);
            no_sum_is_lost(flavor, &elements[i], 3);
        }
        tickets_are_unique(flavor);
        pairs_are_never_torn(flavor);
    }
    MPI_Finalize();
    return 0;
}
