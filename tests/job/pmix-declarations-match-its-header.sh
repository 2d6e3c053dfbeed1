#!/usr/bin/env bash
set -euo pipefail
read -ra flags < <(pkg-config --cflags pmix 2>/dev/null) || exit 77

cat >compare.c <<'END'
#include "job/pmix_abi.h"
#include <assert.h>
#include <pmix.h>
#include <string.h>

#define SAME_PLACE(ours, a, theirs, b) (offsetof(struct ours, a) == offsetof(theirs, b))

int main(void)
{
    assert(sizeof(struct pc_pmix_process) == sizeof(pmix_proc_t));
    assert(sizeof(struct pc_pmix_value) == sizeof(pmix_value_t));
    assert(sizeof(struct pc_pmix_info) == sizeof(pmix_info_t));
    assert(SAME_PLACE(pc_pmix_process, rank, pmix_proc_t, rank));
    assert(SAME_PLACE(pc_pmix_value, string, pmix_value_t, data.string));
    assert(SAME_PLACE(pc_pmix_info, flags, pmix_info_t, flags));
    assert(SAME_PLACE(pc_pmix_info, value, pmix_info_t, value));
    assert(sizeof(pmix_data_type_t) == 2 && sizeof(pmix_scope_t) == 1);
    assert(PC_PMIX_WHOLE_JOB == PMIX_RANK_WILDCARD && PC_PMIX_GLOBAL == PMIX_GLOBAL);
    assert(PC_PMIX_BOOL == PMIX_BOOL && PC_PMIX_STRING == PMIX_STRING);
    assert(PC_PMIX_INT == PMIX_INT && PC_PMIX_UINT32 == PMIX_UINT32);
    assert(!strcmp(PC_PMIX_JOB_SIZE, PMIX_JOB_SIZE) && !strcmp(PC_PMIX_UNIV_SIZE, PMIX_UNIV_SIZE));
    assert(!strcmp(PC_PMIX_APPNUM, PMIX_APPNUM) && !strcmp(PC_PMIX_TIMEOUT, PMIX_TIMEOUT));
    assert(!strcmp(PC_PMIX_COLLECT_DATA, PMIX_COLLECT_DATA));
    assert(!strcmp(PC_PMIX_OPTIONAL, PMIX_OPTIONAL));
}
END
cc -w "${flags[@]}" -I"$SOURCE/src" compare.c -o compare
./compare
