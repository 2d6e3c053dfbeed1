// ranks: 1 2
// A message sent as one random type arrives as another with the same elements, at every size.
#include "make.h"

struct side {
    struct model *model;
    MPI_Datatype type;
    int count;
    struct map map;
};

/* At least `bytes` of data, with no overlap, in a buffer that is not huge. */
static struct side random_side(struct model_rules *rules, int64_t bytes)
{
    for (;;) {
        struct side side = {.model = random_model(rules, random_between(&rules->random, 0, 3))};
        side.count = side.model->size ? (int)(bytes / side.model->size + 1) : 0;
        if (side.count && side.count * llabs(model_extent(side.model)) < 8 * bytes + MOST_SPAN) {
            side.map = model_map(side.model, side.count);
            if (!side.map.overlaps) {
                side.type = make_type(side.model);
                MPI_Type_commit(&side.type);
                return side;
            }
            free(side.map.bytes);
        }
        model_free(side.model);
    }
}

static void check_arrival(const struct side *from, const struct side *to, const unsigned char *sent,
                          const unsigned char *got, const MPI_Status *status)
{
    unsigned char *wanted = allocate(to->map.span);
    for (int64_t i = 0; i < from->map.size; i++)
        wanted[to->map.bytes[i]] = sent[from->map.bytes[i]];
    CHECK(memcmp(got, wanted, to->map.span) == 0);
    free(wanted);
    int count, elements;
    MPI_Get_count(status, to->type, &count);
    MPI_Get_elements(status, to->type, &elements);
    CHECK_EQ(count,
             from->map.size % to->model->size ? MPI_UNDEFINED : from->map.size / to->model->size);
    CHECK_EQ(elements, from->count * from->model->entry_count);
}

static void exchange(struct model_rules *rules, int64_t bytes)
{
    struct side from = random_side(rules, bytes), to = random_side(rules, from.map.size);
    unsigned char *sent = random_bytes(&rules->random, from.map.span), *got = allocate(to.map.span);
    int peer = world_size() - 1 - world_rank();
    MPI_Request request;
    MPI_Status status;
    MPI_Isend(base_in(&from.map, sent), from.count, from.type, peer, 0, MPI_COMM_WORLD, &request);
    free_type(from.model, from.type);
    MPI_Recv(base_in(&to.map, got), to.count, to.type, peer, 0, MPI_COMM_WORLD, &status);
    MPI_Wait(&request, MPI_STATUS_IGNORE);
    check_arrival(&from, &to, sent, got, &status);
    free_type(to.model, to.type);
    free(sent);
    free(got);
    free(from.map.bytes);
    free(to.map.bytes);
    model_free(from.model);
    model_free(to.model);
}

int main(void)
{
    MPI_Init(NULL, NULL);
    struct model_rules rules = {random_stream(0), CHAR};
    for (int power = 0; power <= 20; power++) {
        for (int round = 0; round < (power < 17 ? 28 : 7); round++) {
            rules.only = round % ELEMENTS;
            exchange(&rules, random_between(&rules.random, 1 << power, 2 << power) - 1);
        }
    }
    MPI_Finalize();
    return 0;
}
