/* What an ELF program asks of the dynamic loader. The bytes may be anything at all. */
#pragma once

#include "base/compiler.h"

/* Each points into the bytes, or is NULL. */
struct elf_needs {
    const char *library; /* the one that was asked about, if the program names it */
    const char *rpath, *runpath;
};

/* All NULL unless the bytes are a dynamic program with this machine's word size. */
struct elf_needs elf_read_needs(const void *bytes, size_t size, const char *library);
