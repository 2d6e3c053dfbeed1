/* Stands in front of libfabric's tcp provider, and makes it as demanding as a provider may be.
 *
 * It wants registered memory, of which it has little, bound to the endpoint, and scribbles on
 * contexts. Its messages and queues are short, it has no descriptor to wait on, it often says
 * FI_EAGAIN, and it gives completions in any order. With STRICT_FAIL=N, the Nth send ends in an
 * error. Build it as libfabric.so.1, with REAL_FABRIC naming the real one.
 */
#include "random.h"

#include <dlfcn.h>
#include <rdma/fabric.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <stdbool.h>
#include <stdio.h>
#include <unistd.h>

enum { LONGEST = 20000, INJECTED = 48, RECEIVES = 24, HELD = 64, SENDS_REGISTERED = 2 };

#define REAL(name) ((__typeof__(name) *)dlsym(dlopen(getenv("REAL_FABRIC"), RTLD_NOW), #name))
#define DEMAND(condition) ((condition) ? (void)0 : broken(#condition))

struct region {
    struct fid_mr region;
    const char *start;
    size_t length;
    uint64_t access;
    bool bound, enabled;
};

static struct fi_ops_fabric fabric_calls, real_fabric;
static struct fi_ops_domain domain_calls, real_domain;
static struct fi_ops_cq queue_calls, real_queue;
static struct fi_ops_msg message_calls, real_message;
static struct fi_ops_tagged tagged_calls, real_tagged;

static struct random draws;
static struct fi_cq_msg_entry held[HELD];
static int held_count, receives, sends_registered;
static long sends_until_failure;
static void *failed;

static _Noreturn void broken(const char *condition)
{
    fprintf(stderr, "the provider demands that %s\n", condition);
    _exit(1);
}

static int close_region(struct fid *fid)
{
    sends_registered -= ((struct region *)fid)->access == FI_SEND;
    free(fid);
    return 0;
}

static int bind_region(struct fid *fid, struct fid *to, uint64_t flags)
{
    DEMAND(to->fclass == FI_CLASS_EP && !flags);
    ((struct region *)fid)->bound = true;
    return 0;
}

static int enable_region(struct fid *fid, int command, void *argument)
{
    DEMAND(command == FI_ENABLE && !argument && ((struct region *)fid)->bound);
    ((struct region *)fid)->enabled = true;
    return 0;
}

static int register_memory(struct fid *domain, const void *start, size_t length, uint64_t access,
                           uint64_t offset, uint64_t key, uint64_t flags, struct fid_mr **result,
                           void *context)
{
    static struct fi_ops calls = {
        .size = sizeof calls, .close = close_region, .bind = bind_region, .control = enable_region};
    DEMAND(domain && !offset && !flags && !(access & (FI_REMOTE_READ | FI_REMOTE_WRITE)));
    if (access == FI_SEND && sends_registered == SENDS_REGISTERED)
        return -FI_ENOMEM;
    sends_registered += access == FI_SEND;
    struct region *region = malloc(sizeof *region);
    *region = (struct region){
        {{FI_CLASS_MR, context, &calls}, region, key}, start, length, access, false, false};
    *result = &region->region;
    return 0;
}

/* Returns false to make the caller try again. */
static bool admit(const void *bytes, size_t length, const struct region *region, uint64_t access,
                  void *context)
{
    DEMAND(region && region->enabled && (region->access & access) && length <= LONGEST);
    DEMAND((const char *)bytes >= region->start &&
           (const char *)bytes + length <= region->start + region->length);
    memset(context, 0xee, sizeof(struct fi_context2));
    if (access == FI_RECV && receives == RECEIVES)
        return false;
    return random_between(&draws, 0, 7);
}

static ssize_t counted(ssize_t result)
{
    receives += result == 0;
    return result;
}

static ssize_t receive(struct fid_ep *endpoint, void *bytes, size_t length, void *region,
                       fi_addr_t from, void *context)
{
    if (!admit(bytes, length, region, FI_RECV, context))
        return -FI_EAGAIN;
    return counted(real_message.recv(endpoint, bytes, length, NULL, from, context));
}

static ssize_t receive_tagged(struct fid_ep *endpoint, void *bytes, size_t length, void *region,
                              fi_addr_t from, uint64_t tag, uint64_t ignored, void *context)
{
    DEMAND(tag >> 40 == 0);
    if (!admit(bytes, length, region, FI_RECV, context))
        return -FI_EAGAIN;
    return counted(real_tagged.recv(endpoint, bytes, length, NULL, from, tag, ignored, context));
}

static ssize_t send_plain(struct fid_ep *endpoint, const void *bytes, size_t length, void *region,
                          fi_addr_t to, void *context)
{
    if (!admit(bytes, length, region, FI_SEND, context))
        return -FI_EAGAIN;
    if (--sends_until_failure != 0)
        return real_message.send(endpoint, bytes, length, NULL, to, context);
    failed = context;
    return 0;
}

static ssize_t send_tagged(struct fid_ep *endpoint, const void *bytes, size_t length, void *region,
                           fi_addr_t to, uint64_t tag, void *context)
{
    if (!admit(bytes, length, region, FI_SEND, context))
        return -FI_EAGAIN;
    return real_tagged.send(endpoint, bytes, length, NULL, to, tag, context);
}

static ssize_t inject(struct fid_ep *endpoint, const void *bytes, size_t length, fi_addr_t to)
{
    DEMAND(length <= INJECTED);
    return random_between(&draws, 0, 7) ? real_message.inject(endpoint, bytes, length, to)
                                        : -FI_EAGAIN;
}

static ssize_t read_queue(struct fid_cq *queue, void *entries, size_t count)
{
    DEMAND(count);
    if (failed)
        return -FI_EAVAIL;
    ssize_t got =
        held_count < HELD ? real_queue.read(queue, held + held_count, HELD - held_count) : 0;
    if (got < 0 && (got != -FI_EAGAIN || !held_count))
        return got;
    held_count += got > 0 ? (int)got : 0;
    int which = random_between(&draws, 0, held_count - 1);
    receives -= (held[which].flags & FI_RECV) != 0;
    *(struct fi_cq_msg_entry *)entries = held[which];
    held[which] = held[--held_count];
    return 1;
}

static ssize_t read_error(struct fid_cq *queue, struct fi_cq_err_entry *entry, uint64_t flags)
{
    if (!failed)
        return real_queue.readerr(queue, entry, flags);
    *entry = (struct fi_cq_err_entry){.op_context = failed, .err = FI_EHOSTUNREACH};
    failed = NULL;
    return 1;
}

static int open_queue(struct fid_domain *domain, struct fi_cq_attr *attributes,
                      struct fid_cq **queue, void *context)
{
    if (attributes->wait_obj != FI_WAIT_NONE)
        return -FI_ENOSYS;
    DEMAND(real_domain.cq_open(domain, attributes, queue, context) == 0);
    queue_calls = real_queue = *(*queue)->ops;
    queue_calls.read = read_queue;
    queue_calls.readerr = read_error;
    (*queue)->ops = &queue_calls;
    return 0;
}

/* The real provider gets the attributes that it gave itself. */
static struct fi_info *real_info;

static int open_endpoint(struct fid_domain *domain, struct fi_info *info, struct fid_ep **endpoint,
                         void *context)
{
    DEMAND(info && real_domain.endpoint(domain, real_info, endpoint, context) == 0);
    message_calls = real_message = *(*endpoint)->msg;
    tagged_calls = real_tagged = *(*endpoint)->tagged;
    message_calls.send = send_plain;
    message_calls.recv = receive;
    message_calls.inject = inject;
    tagged_calls.send = send_tagged;
    tagged_calls.recv = receive_tagged;
    (*endpoint)->msg = &message_calls;
    (*endpoint)->tagged = &tagged_calls;
    return 0;
}

static int open_domain(struct fid_fabric *fabric, struct fi_info *info, struct fid_domain **domain,
                       void *context)
{
    static struct fi_ops_mr memory_calls = {.size = sizeof memory_calls, .reg = register_memory};
    DEMAND(info && real_fabric.domain(fabric, real_info, domain, context) == 0);
    domain_calls = real_domain = *(*domain)->ops;
    domain_calls.cq_open = open_queue;
    domain_calls.endpoint = open_endpoint;
    (*domain)->ops = &domain_calls;
    (*domain)->mr = &memory_calls;
    return 0;
}

int fi_fabric(struct fi_fabric_attr *attr, struct fid_fabric **fabric, void *context)
{
    DEMAND(REAL(fi_fabric)(attr, fabric, context) == 0);
    fabric_calls = real_fabric = *(*fabric)->ops;
    fabric_calls.domain = open_domain;
    (*fabric)->ops = &fabric_calls;
    return 0;
}

int fi_getinfo(uint32_t version, const char *node, const char *service, uint64_t flags,
               const struct fi_info *hints, struct fi_info **info)
{
    const int needs = FI_MR_LOCAL | FI_MR_ENDPOINT;
    const char *failure = getenv("STRICT_FAIL");
    DEMAND((hints->mode & FI_CONTEXT2) && (hints->domain_attr->mr_mode & needs) == needs);
    DEMAND(REAL(fi_getinfo)(version, node, service, flags, hints, &real_info) == 0);
    *info = fi_dupinfo(real_info);
    (*info)->mode = FI_CONTEXT2;
    (*info)->domain_attr->mr_mode = needs;
    (*info)->ep_attr->max_msg_size = LONGEST;
    (*info)->ep_attr->mem_tag_format = ((uint64_t)1 << 40) - 1;
    (*info)->tx_attr->inject_size = INJECTED;
    (*info)->rx_attr->size = RECEIVES;
    draws = random_stream(0);
    sends_until_failure = failure ? strtol(failure, NULL, 10) : 0;
    return 0;
}

struct fi_info *fi_dupinfo(const struct fi_info *info)
{
    return REAL(fi_dupinfo)(info);
}

void fi_freeinfo(struct fi_info *info)
{
    REAL(fi_freeinfo)(info);
}

uint32_t fi_version(void)
{
    return REAL(fi_version)();
}

const char *fi_strerror(int errnum)
{
    return REAL(fi_strerror)(errnum);
}
