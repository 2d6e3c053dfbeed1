#include "transport/net/fabric.h"

#include "base/error.h"

struct pc_fabric_limits pc_fabric_limits;

#if __has_include(<rdma/fabric.h>)

#include "job/module.h"

#include <assert.h>
#include <dlfcn.h>
#include <rdma/fabric.h>
#include <rdma/fi_cm.h>
#include <rdma/fi_errno.h>
#include <rdma/fi_tagged.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

#define PASS_THROUGH "FI_OFI_RXM_ENABLE_PASSTHRU"

enum { PADDING = 128 };

static_assert(sizeof(struct fi_context2) <= offsetof(struct pc_operation, node),
              "an operation starts with the room that FI_CONTEXT2 asks for");

static struct {
    __typeof__(fi_version) *version;
    __typeof__(fi_getinfo) *getinfo;
    __typeof__(fi_dupinfo) *dupinfo;
    __typeof__(fi_freeinfo) *freeinfo;
    __typeof__(fi_fabric) *fabric;
    __typeof__(fi_strerror) *strerror;
} library;

static struct fi_info *providers, *info;
static struct fid_fabric *fabric;
static struct fid_domain *domain;
static struct fid_av *addresses;
static struct fid_cq *queue;
static struct fid_ep *endpoint;
static bool pads;

#define FIND(handle, name) (library.name = (__typeof__(library.name))dlsym(handle, "fi_" #name))

/* Some of the libraries that libfabric brings along take the program's signals for themselves. */
static void *open_library(void)
{
    static const int taken[] = {SIGINT, SIGILL, SIGABRT, SIGBUS, SIGSEGV, SIGTERM};
    struct sigaction before[PC_COUNT_OF(taken)];
    for (size_t i = 0; i < PC_COUNT_OF(taken); i++)
        sigaction(taken[i], NULL, &before[i]);
    void *handle = pc_module_open("libfabric.so.1");
    for (size_t i = 0; i < PC_COUNT_OF(taken); i++)
        sigaction(taken[i], &before[i], NULL);
    return handle;
}

static bool load(void)
{
    void *handle = open_library();
    if (!handle)
        return pc_fail(false,
                       "this job needs the network, and so libfabric on every host (Debian: "
                       "libfabric1): %s",
                       pc_failure());
    return (FIND(handle, version) && FIND(handle, getinfo) && FIND(handle, dupinfo) &&
            FIND(handle, freeinfo) && FIND(handle, fabric) && FIND(handle, strerror)) ||
           pc_fail(false, "libfabric is not whole: %s.", dlerror());
}

static bool succeeds(long result, const char *call)
{
    return result == 0 ||
           pc_fail(false, "libfabric's %s provider: %s: %s.", info->fabric_attr->prov_name, call,
                   library.strerror((int)-result));
}

static int find_providers(void)
{
    struct fi_info *hints = library.dupinfo(NULL);
    if (!hints)
        return -FI_ENOMEM;
    hints->caps = FI_MSG | FI_TAGGED;
    hints->mode = FI_CONTEXT | FI_CONTEXT2;
    hints->ep_attr->type = FI_EP_RDM;
    hints->domain_attr->threading = FI_THREAD_DOMAIN;
    hints->domain_attr->control_progress = hints->domain_attr->data_progress = FI_PROGRESS_MANUAL;
    hints->domain_attr->resource_mgmt = FI_RM_ENABLED;
    hints->domain_attr->mr_mode =
        FI_MR_LOCAL | FI_MR_VIRT_ADDR | FI_MR_ALLOCATED | FI_MR_PROV_KEY | FI_MR_ENDPOINT;
    int64_t version = pc_min(FI_VERSION(FI_MAJOR_VERSION, FI_MINOR_VERSION), library.version());
    int result = library.getinfo((uint32_t)version, NULL, NULL, 0, hints, &providers);
    library.freeinfo(hints);
    info = providers;
    return result;
}

static bool is_named(const struct fi_info *entry, const char *name)
{
    return strcmp(entry->fabric_attr->prov_name, name) == 0;
}

/* In 1.17, "net" is the faster tcp that later took its name. It has its own variables. */
static void prefer_newer_tcp(void)
{
    for (char **variable = environ; *variable; variable++)
        if (strncmp(*variable, "FI_TCP_", strlen("FI_TCP_")) == 0)
            return;
    for (struct fi_info *entry = info; entry && is_named(info, "tcp;ofi_rxm"); entry = entry->next)
        if (is_named(entry, "net") && library.version() >= FI_VERSION(1, 17))
            info = entry;
}

/* libfabric lists the best first, and loopback after other interfaces. */
static bool choose_provider(void)
{
    /* Before 1.18, tcp lies under rxm, which would add a second rendezvous and 64 MiB of buffers.
     */
    bool lends = library.version() < FI_VERSION(1, 18) && !getenv(PASS_THROUGH) &&
                 setenv(PASS_THROUGH, "1", 0) == 0;
    int result = find_providers();
    if (lends)
        unsetenv(PASS_THROUGH);
    prefer_newer_tcp();
    const char *wanted = getenv("FI_PROVIDER");
    return result == 0 ||
           pc_fail(false,
                   "libfabric has no provider of reliable datagrams here (FI_PROVIDER=%.60s): %s. "
                   "`fi_info -t FI_EP_RDM` lists them.",
                   wanted ? wanted : "", library.strerror(-result));
}

static bool open_queue(void)
{
    struct fi_cq_attr attributes = {.format = FI_CQ_FORMAT_MSG, .wait_obj = FI_WAIT_FD};
    if (fi_cq_open(domain, &attributes, &queue, NULL) == 0) {
        if (fi_control(&queue->fid, FI_GETWAIT, &pc_fabric_limits.descriptor) != 0)
            pc_fabric_limits.descriptor = -1;
        return true;
    }
    attributes.wait_obj = FI_WAIT_NONE;
    pc_fabric_limits.descriptor = -1;
    return succeeds(fi_cq_open(domain, &attributes, &queue, NULL), "fi_cq_open");
}

static bool open_endpoint(void)
{
    struct fi_av_attr attributes = {.type = info->domain_attr->av_type};
    return succeeds(library.fabric(info->fabric_attr, &fabric, NULL), "fi_fabric") &&
           succeeds(fi_domain(fabric, info, &domain, NULL), "fi_domain") && open_queue() &&
           succeeds(fi_av_open(domain, &attributes, &addresses, NULL), "fi_av_open") &&
           succeeds(fi_endpoint(domain, info, &endpoint, NULL), "fi_endpoint") &&
           succeeds(fi_ep_bind(endpoint, &addresses->fid, 0), "fi_ep_bind") &&
           succeeds(fi_ep_bind(endpoint, &queue->fid, FI_TRANSMIT | FI_RECV), "fi_ep_bind") &&
           succeeds(fi_enable(endpoint), "fi_enable");
}

/* A card is this text, a NUL, and the endpoint's address. Returns the length with the NUL. */
static size_t describe_provider(char text[PC_CARD_MOST])
{
    return 1 + (size_t)snprintf(text, PC_CARD_MOST,
                                "%.40s, protocol %u.%u, addresses of form %u, messages to %zu",
                                info->fabric_attr->prov_name, info->ep_attr->protocol,
                                info->ep_attr->protocol_version, info->addr_format,
                                info->ep_attr->max_msg_size);
}

bool pc_fabric_open(struct pc_card *own)
{
    if (!load() || !choose_provider() || !open_endpoint())
        return false;
    uint64_t format = info->ep_attr->mem_tag_format;
    pc_fabric_limits.tag_mask = format ? UINT64_MAX >> __builtin_clzll(format) : UINT64_MAX;
    pc_fabric_limits.message = info->ep_attr->max_msg_size;
    pads = (is_named(info, "tcp") || is_named(info, "tcp;ofi_rxm") || is_named(info, "net")) &&
           !(info->domain_attr->mr_mode & FI_MR_LOCAL) && info->tx_attr->iov_limit > 1 &&
           info->rx_attr->iov_limit > 1;
    pc_fabric_limits.receives = info->rx_attr->size;
    size_t used = describe_provider(own->bytes), length = PC_CARD_MOST - used;
    bool named = succeeds(fi_getname(&endpoint->fid, own->bytes + used, &length), "fi_getname");
    own->size = (uint16_t)(used + length);
    return named;
}

bool pc_fabric_add_peer(const struct pc_card *card, uint64_t *address)
{
    _Alignas(max_align_t) char text[PC_CARD_MOST];
    size_t used = describe_provider(text);
    if (card->size <= used || card->size > PC_CARD_MOST || memcmp(card->bytes, text, used) != 0)
        return pc_fail(false, "it uses \"%.130s\", and this rank \"%s\". Set FI_PROVIDER.",
                       card->bytes, text);
    memset(text, 0, sizeof text);
    memcpy(text, card->bytes + used, card->size - used);
    int added = fi_av_insert(addresses, text, 1, address, 0, NULL);
    return added == 1 || succeeds(added < 0 ? added : -FI_EINVAL, "fi_av_insert");
}

bool pc_fabric_register(struct pc_operation *operation, size_t bytes)
{
    static uint32_t last_key;
    struct fid_mr *region = NULL;
    operation->registration = NULL;
    if (!(info->domain_attr->mr_mode & FI_MR_LOCAL))
        return true;
    /* What is only sent may lie in read-only memory. */
    uint64_t access = operation->kind == PC_SEND_BULK ? FI_SEND : FI_SEND | FI_RECV;
    int result =
        fi_mr_reg(domain, operation->bytes, bytes, access, 0, ++last_key, 0, &region, NULL);
    if (result != 0)
        return pc_fail(false, "libfabric cannot register %zu bytes: %s. See `ulimit -l`.", bytes,
                       library.strerror(-result));
    operation->registration = region;
    if (!(info->domain_attr->mr_mode & FI_MR_ENDPOINT) ||
        (succeeds(fi_mr_bind(region, &endpoint->fid, 0), "fi_mr_bind") &&
         succeeds(fi_mr_enable(region), "fi_mr_enable")))
        return true;
    pc_fabric_deregister(operation);
    return false;
}

void pc_fabric_deregister(struct pc_operation *operation)
{
    struct fid_mr *region = operation->registration;
    if (region)
        fi_close(&region->fid);
    operation->registration = NULL;
}

void pc_fabric_close(void)
{
    fi_close(&endpoint->fid);
    fi_close(&addresses->fid);
    fi_close(&queue->fid);
    if (fi_close(&domain->fid) == 0)
        fi_close(&fabric->fid);
}

/* The kernel copies a send to just past tcp's short header in a fresh page. From a buffer that
 * starts a page, that is the distance at which the string copy of AMD's processors is several times
 * slower. So over tcp some padding goes ahead of bulk bytes. */
static ssize_t post_padded(struct pc_operation *operation, fi_addr_t to)
{
    static char zeros[PADDING], ignored[PADDING];
    struct iovec parts[] = {{zeros, PADDING}, {operation->bytes, operation->length}};
    if (operation->kind == PC_SEND_BULK)
        return fi_tsendv(endpoint, parts, NULL, 2, to, operation->tag, operation);
    parts[0].iov_base = ignored;
    return fi_trecvv(endpoint, parts, NULL, 2, FI_ADDR_UNSPEC, operation->tag, 0, operation);
}

static bool is_padded(const struct pc_operation *operation)
{
    return pads && pc_operation_is_bulk(operation);
}

static ssize_t post(struct pc_operation *operation, fi_addr_t to)
{
    if (is_padded(operation))
        return post_padded(operation, to);
    void *bytes = operation->bytes;
    size_t length = operation->length;
    void *memory = operation->registration ? fi_mr_desc(operation->registration) : NULL;
    bool sends = operation->kind == PC_SEND_FRAME || operation->kind == PC_SEND_BULK;
    if (!operation->is_tagged)
        return sends ? fi_send(endpoint, bytes, length, memory, to, operation)
                     : fi_recv(endpoint, bytes, length, memory, FI_ADDR_UNSPEC, operation);
    return sends ? fi_tsend(endpoint, bytes, length, memory, to, operation->tag, operation)
                 : fi_trecv(endpoint, bytes, length, memory, FI_ADDR_UNSPEC, operation->tag, 0,
                            operation);
}

enum pc_posting pc_fabric_post(struct pc_operation *operation, uint64_t address)
{
    bool injects = operation->kind == PC_SEND_FRAME && !operation->is_tagged &&
                   operation->length <= info->tx_attr->inject_size;
    ssize_t result = injects ? fi_inject(endpoint, operation->bytes, operation->length, address)
                             : post(operation, address);
    if (result == -FI_EAGAIN)
        return PC_POST_LATER;
    if (result != 0 && !succeeds(result, "a transfer"))
        return PC_POST_FAILED;
    return injects ? PC_POSTED_DONE : PC_POSTED;
}

/* An injected frame that fails has no operation. Its receiver's silence tells. */
static int reap_error(struct pc_completion *completion)
{
    struct fi_cq_err_entry entry[2] = {{0}}; /* a newer library's entry is longer */
    if (fi_cq_readerr(queue, entry, 0) != 1 || !entry->op_context || (entry->flags & FI_INJECT))
        return 0;
    *completion = (struct pc_completion){entry->op_context, 0, library.strerror(abs(entry->err))};
    return 1;
}

int pc_fabric_reap(struct pc_completion completions[PC_COMPLETIONS_MOST])
{
    struct fi_cq_msg_entry entries[PC_COMPLETIONS_MOST];
    ssize_t count = fi_cq_read(queue, entries, PC_COMPLETIONS_MOST);
    if (count == -FI_EAGAIN || count == -FI_EINTR)
        return 0;
    if (count == -FI_EAVAIL)
        return reap_error(completions);
    if (count < 0 && !succeeds(count, "fi_cq_read"))
        pc_die("%s", pc_failure());
    for (int i = 0; i < count; i++) {
        struct pc_operation *operation = entries[i].op_context;
        size_t padding = is_padded(operation) ? PADDING : 0;
        completions[i] = (struct pc_completion){operation, entries[i].len - padding, NULL};
    }
    return (int)count;
}

bool pc_fabric_may_wait(void)
{
    return pc_fabric_limits.descriptor >= 0 &&
           fi_trywait(fabric, (struct fid *[]){&queue->fid}, 1) == FI_SUCCESS;
}

#else

bool pc_fabric_open(struct pc_card *own)
{
    (void)own;
    return pc_fail(false, "this job needs the network, and Parcell was built without libfabric's "
                          "headers. Install them (Debian: libfabric-dev), and build again.");
}

/* Nothing calls the rest unless the endpoint has opened. */
#pragma GCC diagnostic ignored "-Wunused-parameter"

bool pc_fabric_add_peer(const struct pc_card *card, uint64_t *address)
{
    return false;
}

bool pc_fabric_register(struct pc_operation *operation, size_t bytes)
{
    return false;
}

void pc_fabric_deregister(struct pc_operation *operation)
{
}

void pc_fabric_close(void)
{
}

enum pc_posting pc_fabric_post(struct pc_operation *operation, uint64_t address)
{
    return PC_POST_FAILED;
}

int pc_fabric_reap(struct pc_completion completions[PC_COMPLETIONS_MOST])
{
    return 0;
}

bool pc_fabric_may_wait(void)
{
    return false;
}

#endif
