/* A type's signature: the sequence of its basic elements, wherever they are in memory.
 *
 * Only pairs and structs of unlike members have a list of their own. Any other type is a whole
 * number of repeats of its `unit`, which is such a type or a single element.
 */
#pragma once

#include "type/type.h"

/* The ways to measure a stretch of the sequence. */
enum pc_measure { PC_IN_BYTES, PC_IN_ELEMENTS, PC_MEASURES };

struct pc_member {
    struct pc_type *unit; /* kept alive by the recipe */
    int64_t count;
    int64_t before[PC_MEASURES];
};

/* Stands for a sequence of elements: see fingerprint.h. `power` is never 0. */
struct pc_fingerprint {
    uint64_t hash, power;
    bool has_packed, has_bytes; /* MPI_PACKED, or MPI_BYTE, is among them */
};

struct pc_signature {
    struct pc_fingerprint fingerprint; /* all zeros until it is first needed */
    int64_t count;
    struct pc_member members[];
};

/* Gets `count` elements in a row of one named type, never a pair. Anything but 0 stops the walk. */
typedef int pc_element_visitor(void *context, struct pc_type *element, int64_t count);

/* Visits `count` elements of a stream of this type, from element number `first`.
 * Returns 0, or what stopped it. */
int pc_type_walk_elements(const struct pc_type *type, int64_t first, int64_t count,
                          pc_element_visitor *visit, void *context);

/* A struct's or a pair's list, with room for `most` members, and adding to it. */
struct pc_signature *pc_signature_new(int64_t most);
void pc_signature_add(struct pc_signature *signature, const struct pc_type *type, int64_t count);
