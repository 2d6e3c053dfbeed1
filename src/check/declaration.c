#include "check/declaration.h"

#include "base/error.h"
#include "base/map.h"
#include "base/memory.h"
#include "check/checksum.h"
#include "job/site.h"
#include "job/spread.h"
#include "message/outbox.h"
#include "message/progress.h"

#include <stdio.h>
#include <string.h>

/* A packet's label has a stamp, and then one of these. */
enum errand { DECLARE, ASK_FOR_RECEIPT, RECEIPT };

static struct pc_map sent;  /* stamps, by a hash of the receiver and the contents */
static struct pc_map heard; /* declarations, by sender and stamp */

static struct pc_map remote_receivers; /* their numbers, as keys */
static int64_t receipts_due;

static uint64_t key_of(int process, uint32_t stamp)
{
    return (uint64_t)process << 32 | stamp / 2;
}

static bool is_text(const char *text, size_t room)
{
    return memchr(text, '\0', room);
}

static bool is_sound(const struct pc_declaration *declaration, size_t length)
{
    return length > sizeof *declaration && length <= sizeof *declaration + PC_STATED_PATH &&
           declaration->unit_size >= 0 && declaration->ready <= 1 && declaration->has_packed <= 1 &&
           declaration->has_bytes <= 1 && is_text(declaration->unit_text, PC_UNIT_TEXT) &&
           is_text(declaration->call, PC_STATED_NAME) &&
           is_text(declaration->module, length - offsetof(struct pc_declaration, module));
}

static void post_errand(int process, enum errand errand)
{
    pc_post(process, PC_PACKET_DECLARATION, (struct pc_label){{0, errand}}, NULL, 0);
}

static void on_declaration(const struct pc_packet *packet)
{
    uint64_t key = key_of(packet->process, packet->label.word[0]);
    uint32_t errand = packet->label.word[1];
    if (errand == DECLARE && is_sound(packet->payload, packet->length) && !pc_map_get(&heard, key))
        pc_map_put(&heard, key, pc_clone(packet->payload, packet->length));
    else if (errand == ASK_FOR_RECEIPT && !packet->length)
        post_errand(packet->process, RECEIPT);
    else if (errand == RECEIPT && !packet->length && receipts_due)
        receipts_due--;
    else
        pc_packet_refuse(packet, "a checker's declaration is not well formed");
}

static bool no_receipt_is_due(void *unused)
{
    (void)unused;
    return receipts_due == 0;
}

void pc_await_remote_receipts(void)
{
    for (size_t i = 0; i < remote_receivers.capacity; i++) {
        if (remote_receivers.slots[i].value) {
            post_errand((int)remote_receivers.slots[i].key, ASK_FOR_RECEIPT);
            receipts_due++;
        }
    }
    pc_wait_until(no_receipt_is_due, NULL);
}

void pc_declarations_start(void)
{
    pc_transport_on(PC_PACKET_DECLARATION, on_declaration);
}

/* Adds to a text of PC_UNIT_TEXT bytes. Returns false, leaving "..." at its end, once it is full.
 */
static bool append(char *text, const char *more)
{
    size_t used = strlen(text);
    if ((size_t)snprintf(text + used, PC_UNIT_TEXT - used, "%s", more) < PC_UNIT_TEXT - used)
        return true;
    memcpy(text + PC_UNIT_TEXT - sizeof "...", "...", sizeof "...");
    return false;
}

/* "MPI_INT", or "{2 MPI_INT, 1 MPI_DOUBLE}". */
static bool append_unit(char *text, const struct pc_type *unit)
{
    if (!unit->signature)
        return append(text, pc_type_label(unit));
    for (int64_t i = 0; i < unit->signature->count; i++) {
        const struct pc_member *member = &unit->signature->members[i];
        char count[32];
        snprintf(count, sizeof count, "%s%lld ", i ? ", " : "{", (long long)member->count);
        if (!append(text, count) || !append_unit(text, member->unit))
            return false;
    }
    return append(text, "}");
}

static void post(const struct pc_user_call *call, int process, uint32_t stamp,
                 const struct pc_type *unit, bool ready)
{
    struct pc_site site;
    pc_site_of(&site, call->caller);
    size_t module_bytes = strlen(site.module) + 1;
    struct pc_declaration *declaration = pc_alloc(sizeof *declaration + module_bytes);
    if (unit) {
        struct pc_fingerprint fingerprint = pc_unit_fingerprint(unit);
        declaration->hash = fingerprint.hash;
        declaration->power = fingerprint.power;
        declaration->has_packed = fingerprint.has_packed;
        declaration->has_bytes = fingerprint.has_bytes;
        declaration->unit_size = unit->size;
        append_unit(declaration->unit_text, unit);
    }
    declaration->ready = ready;
    snprintf(declaration->call, sizeof declaration->call, "%s", call->name);
    declaration->address = site.address;
    memcpy(declaration->module, site.module, module_bytes);
    pc_post(process, PC_PACKET_DECLARATION, (struct pc_label){{stamp, DECLARE}}, declaration,
            sizeof *declaration + module_bytes);
    free(declaration);
    if (pc_process_is_remote(process))
        pc_map_put(&remote_receivers, (uint64_t)process, &remote_receivers);
}

/* The call's name decides whether the send is a ready one. */
uint32_t pc_declare(const struct pc_user_call *call, const struct pc_comm *comm, int rank,
                    const struct pc_type *type, bool ready)
{
    if (rank == PC_PROC_NULL)
        return 0;
    int process = pc_group_process(comm->target, rank);
    uint64_t key =
        pc_mix(pc_mix(pc_mix(0, (uintptr_t)call->caller), (uintptr_t)call->name), process);
    key = pc_mix(key, type->unit ? pc_unit_fingerprint(type).hash : 0);
    uint32_t stamp = (uint32_t)(uintptr_t)pc_map_get(&sent, key);
    if (!stamp) {
        stamp = 2 * ((uint32_t)sent.count + 1);
        pc_map_put(&sent, key, pc_offset(NULL, stamp));
        post(call, process, stamp, type->unit, ready);
    }
    return stamp;
}

const struct pc_declaration *pc_declared(const struct pc_comm *comm, int rank, uint32_t stamp)
{
    return stamp ? pc_map_get(&heard, key_of(pc_group_process(comm->target, rank), stamp)) : NULL;
}

struct pc_phrase pc_sender_phrase(const struct pc_comm *comm, int rank,
                                  const struct pc_declaration *declaration)
{
    struct pc_phrase phrase = pc_peer_phrase(comm, rank);
    if (!declaration)
        return phrase;
    struct pc_site site = {.address = declaration->address};
    snprintf(site.module, sizeof site.module, "%s", declaration->module);
    size_t used = strlen(phrase.text);
    snprintf(phrase.text + used, sizeof phrase.text - used, " (%.190s)",
             pc_site_phrase(declaration->call, &site).text);
    return phrase;
}

/* MPI_BYTE matches only itself, but so many programs use it for any data that it gets a warning. */
PC_COLD static void report_difference(const struct pc_user_call *call, const char *sender,
                                      const struct pc_declaration *declaration, int64_t bytes,
                                      const struct pc_data *data, bool only_warn)
{
    char unit[PC_UNIT_TEXT] = "", text[800];
    append_unit(unit, data->type->unit);
    snprintf(text, sizeof text,
             "the type signatures differ: %s has %lld %s, and this call %lld %s.", sender,
             (long long)(bytes / declaration->unit_size), declaration->unit_text,
             (long long)(pc_data_size(data) / data->type->unit->size), unit);
    if (!only_warn)
        pc_mistake(call, PC_ERR_TYPE, "%s", text);
    pc_report("check: warning: %s: %s MPI_BYTE matches only MPI_BYTE.", pc_call_phrase(call).text,
              text);
}

void pc_check_signature(const struct pc_user_call *call, const struct pc_comm *comm, int rank,
                        uint32_t stamp, int64_t bytes, const struct pc_data *data)
{
    const struct pc_declaration *declaration = bytes ? pc_declared(comm, rank, stamp) : NULL;
    if (!declaration || !declaration->unit_size)
        return;
    struct pc_fingerprint unit = {declaration->hash, declaration->power, declaration->has_packed,
                                  declaration->has_bytes};
    if (pc_fingerprints_agree(unit, pc_unit_fingerprint(data->type)))
        return;
    struct pc_fingerprint theirs = pc_fingerprint_repeat(unit, bytes / declaration->unit_size);
    struct pc_fingerprint ours = pc_stream_fingerprint(data->type, bytes);
    if (pc_fingerprints_agree(theirs, ours) || theirs.has_packed || ours.has_packed)
        return;
    bool only_warn = theirs.has_bytes != ours.has_bytes;
    if (!only_warn || pc_first_warning_at(call))
        report_difference(call, pc_sender_phrase(comm, rank, declaration).text, declaration, bytes,
                          data, only_warn);
}
