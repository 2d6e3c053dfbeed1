#include "launcher/services.h"

#include "base/error.h"
#include "base/memory.h"
#include "launcher/launch.h"
#include "launcher/preload.h"

#include <errno.h>
#include <unistd.h>

static struct plan for_spawns = {.input_rank = INPUT_TO_NONE};

void services_start(const struct plan *plan)
{
    for_spawns.labels = plan->labels;
    for_spawns.file_patterns[0] = plan->file_patterns[0];
    for_spawns.file_patterns[1] = plan->file_patterns[1];
}

void serve_spawn(struct request *request)
{
    struct plan plan = for_spawns;
    size_t size;
    char *bytes = pc_parcel_open(request->note.files[0], &size);
    if (bytes && pc_order_decode(&plan.order, bytes, size)) {
        preload_order(&plan.order);
        launch_start(&plan, request);
    } else {
        request_refuse(request, "mpiexec cannot read the list of programs.");
    }
    pc_order_free(&plan.order);
    free(bytes);
}

static void serve_withdraw(struct offer *offer, struct request *request)
{
    if (request->note.verb != PC_VERB_WITHDRAW) {
        request_refuse(request, "mpiexec does not know this request.");
        return;
    }
    offer_close(offer);
    close(offer->file);
    free(offer);
    request_answer(request, (struct pc_note){.verb = PC_VERB_DONE});
}

void serve_publish(struct request *request)
{
    struct offer *offer = pc_alloc(sizeof *offer);
    *offer = (struct offer){
        .key = request->note.key, .file = request->note.files[0], .serve = serve_withdraw};
    if (!descriptor_is_spare(offer->file)) {
        request_refuse(request, "mpiexec has too many open files; see `ulimit -n`.");
    } else if (offer_open(offer)) {
        request->note.file_count = 0;
        request_answer(request, (struct pc_note){.verb = PC_VERB_DONE});
        return;
    } else if (errno == EADDRINUSE) {
        request_answer(request, (struct pc_note){.verb = PC_VERB_TAKEN});
    } else {
        request_refuse(request, pc_failure());
    }
    free(offer);
}
