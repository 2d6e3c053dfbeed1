#include "launcher/elf_needs.h"

#include <elf.h>
#include <string.h>

struct image {
    const char *bytes;
    size_t size;
    Elf64_Ehdr header;
};

/* Copies item `index` of the array at `offset`. False unless all of it is in the file. */
static bool read_item(const struct image *image, uint64_t offset, uint64_t index, void *item,
                      size_t size)
{
    if (offset > image->size || index >= (image->size - offset) / size)
        return false;
    memcpy(item, image->bytes + offset + index * size, size);
    return true;
}

/* The first of this type; for PT_LOAD, the first that holds the address. */
static bool find_segment(const struct image *image, uint32_t type, uint64_t address,
                         Elf64_Phdr *segment)
{
    for (unsigned i = 0; i < image->header.e_phnum; i++) {
        if (!read_item(image, image->header.e_phoff, i, segment, sizeof *segment))
            return false;
        if (segment->p_type == type &&
            (type != PT_LOAD || address - segment->p_vaddr < segment->p_filesz))
            return true;
    }
    return false;
}

static bool read_entry(const struct image *image, const Elf64_Phdr *dynamic, uint64_t index,
                       Elf64_Dyn *entry)
{
    return read_item(image, dynamic->p_offset, index, entry, sizeof *entry) &&
           entry->d_tag != DT_NULL;
}

static bool find_strings(const struct image *image, const Elf64_Phdr *dynamic, uint64_t *offset)
{
    Elf64_Dyn entry;
    Elf64_Phdr loaded;
    for (uint64_t i = 0; read_entry(image, dynamic, i, &entry); i++)
        if (entry.d_tag == DT_STRTAB) {
            if (!find_segment(image, PT_LOAD, entry.d_un.d_ptr, &loaded))
                return false;
            *offset = entry.d_un.d_ptr - loaded.p_vaddr + loaded.p_offset;
            return true;
        }
    return false;
}

static const char *string_at(const struct image *image, uint64_t offset)
{
    bool ends = offset < image->size && memchr(image->bytes + offset, 0, image->size - offset);
    return ends ? image->bytes + offset : NULL;
}

struct elf_needs elf_read_needs(const void *bytes, size_t size, const char *library)
{
    struct image image = {.bytes = bytes, .size = size};
    struct elf_needs needs = {0};
    Elf64_Phdr dynamic;
    Elf64_Dyn entry;
    uint64_t strings;
    if (!read_item(&image, 0, 0, &image.header, sizeof image.header) ||
        memcmp(image.header.e_ident, ELFMAG, SELFMAG) != 0 ||
        image.header.e_ident[EI_CLASS] != ELFCLASS64 ||
        !find_segment(&image, PT_DYNAMIC, 0, &dynamic) || !find_strings(&image, &dynamic, &strings))
        return needs;
    for (uint64_t i = 0; read_entry(&image, &dynamic, i, &entry); i++) {
        if (entry.d_tag != DT_NEEDED && entry.d_tag != DT_RPATH && entry.d_tag != DT_RUNPATH)
            continue;
        const char *text = string_at(&image, strings + entry.d_un.d_val);
        if (entry.d_tag != DT_NEEDED)
            *(entry.d_tag == DT_RPATH ? &needs.rpath : &needs.runpath) = text;
        else if (text && strcmp(text, library) == 0)
            needs.library = text;
    }
    return needs;
}
