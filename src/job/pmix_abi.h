/* The little that is used of PMIx's binary interface, which is the same in all of libpmix.so.2.
 * Having it here lets any build of Parcell run under PMIx. A test compares it with pmix.h.
 */
#pragma once

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define PC_PMIX_WHOLE_JOB (UINT32_MAX - 1) /* in place of a rank */

#define PC_PMIX_JOB_SIZE "pmix.job.size"
#define PC_PMIX_UNIV_SIZE "pmix.univ.size"
#define PC_PMIX_APPNUM "pmix.appnum"
#define PC_PMIX_COLLECT_DATA "pmix.collect"
#define PC_PMIX_TIMEOUT "pmix.timeout"
#define PC_PMIX_OPTIONAL "pmix.optional"

enum { PC_PMIX_BOOL = 1, PC_PMIX_STRING = 3, PC_PMIX_INT = 6, PC_PMIX_UINT32 = 14 };
enum { PC_PMIX_GLOBAL = 3 };

struct pc_pmix_process {
    char job[256];
    uint32_t rank;
};

struct pc_pmix_value {
    uint16_t type;
    union {
        bool flag;
        char *string;
        int integer;
        uint32_t uint32;
        void *largest[3];
    };
};

struct pc_pmix_info {
    char key[512];
    uint32_t flags;
    struct pc_pmix_value value;
};

/* Each returns 0, or an error that `explain` puts in words. */
struct pc_pmix_calls {
    int (*init)(struct pc_pmix_process *self, struct pc_pmix_info *infos, size_t count);
    int (*finalize)(const struct pc_pmix_info *infos, size_t count);
    int (*abort)(int status, const char *message, struct pc_pmix_process *whom, size_t count);
    int (*put)(uint8_t scope, const char *key, struct pc_pmix_value *value);
    int (*commit)(void);
    int (*fence)(const struct pc_pmix_process *who, size_t how_many,
                 const struct pc_pmix_info *infos, size_t count);
    int (*get)(const struct pc_pmix_process *whose, const char *key,
               const struct pc_pmix_info *infos, size_t count, struct pc_pmix_value **value);
    const char *(*explain)(int error);
};
