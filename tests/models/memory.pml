/* Shared memory as THREADS threads see it, each through its own store buffer.
 *
 * A store waits in the buffer for any length of time, and may overtake earlier ones to other
 * words unless it is a release. A seq_cst store is only a release here. Loads keep their order,
 * and a read-modify-write acts on memory at once, so no model can miss an acquire.
 *
 * A model defines THREADS and WORDS, and numbers its words from 1. A statement makes at most one
 * access, unless it only waits. A wait blocks, so whatever is lost shows as an invalid end state.
 */

/* Each file lists the faults that can be seeded in it. A run seeds one, by its number, or none. */
local mtype fault = c_expr { SEEDED_FAULT };
#define FAULT(name) (fault == name)

#define DEPTH 4

typedef Buffer { byte word[DEPTH]; byte value[DEPTH]; bool is_release[DEPTH]; byte count }
Buffer buffers[THREADS];
byte memory[WORDS + 1];

/* The first processes drain the buffers, and the threads follow them. */
#define me (_pid % THREADS)
#define mine buffers[me]

#define BUFFERED_OR(at, w, older) (mine.word[at] == (w) -> mine.value[at] : older)
#define load(w) BUFFERED_OR(3, w, BUFFERED_OR(2, w, BUFFERED_OR(1, w, BUFFERED_OR(0, w, memory[w]))))
#define drained (mine.count == 0)

inline store_as(w, v, release)
{
    d_step {
        mine.count < DEPTH;
        mine.word[mine.count] = w;
        mine.value[mine.count] = v;
        mine.is_release[mine.count] = release;
        mine.count++
    }
}

#define store(w, v) store_as(w, v, false)
#define store_release(w, v) store_as(w, v, true)

inline exchange(w, v, old)
{
    d_step { drained; old = memory[w]; memory[w] = v }
}

inline compare_exchange(w, expected, v, won)
{
    d_step { drained; won = memory[w] == expected; memory[w] = (won -> v : memory[w]) }
}

inline pc_fence()
{
    drained
}

inline pc_fence_unless(omitted)
{
    drained || omitted
}

#define FOLLOWS(at, earlier) (earlier < at && mine.word[earlier] == mine.word[at])
#define MAY_OVERTAKE(at) \
    (mine.count > at && !mine.is_release[at] && !FOLLOWS(at, 0) && !FOLLOWS(at, 1) && !FOLLOWS(at, 2))

inline commit(at)
{
    memory[mine.word[at]] = mine.value[at];
    mine.count--;
    for (i : at .. mine.count - 1) {
        mine.word[i] = mine.word[i + 1];
        mine.value[i] = mine.value[i + 1];
        mine.is_release[i] = mine.is_release[i + 1]
    }
    mine.word[mine.count] = 0;
    mine.value[mine.count] = 0;
    mine.is_release[mine.count] = false;
    i = 0
}

active [THREADS] proctype store_buffer()
{
    byte i;
end:
    do
    :: d_step { mine.count > 0; commit(0) }
    :: d_step { MAY_OVERTAKE(1); commit(1) }
    :: d_step { MAY_OVERTAKE(2); commit(2) }
    :: d_step { MAY_OVERTAKE(3); commit(3) }
    od
}
