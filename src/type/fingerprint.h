/* Fingerprints of type signatures, so that two processes can compare theirs in a few bytes.
 *
 * A fingerprint is a polynomial in the elements, modulo a 61-bit prime. It depends only on their
 * sequence, never on how the type was put together, and that of n repeats takes log n steps.
 */
#pragma once

#include "type/signature.h"

/* Of the type's `unit`, which must exist. */
struct pc_fingerprint pc_unit_fingerprint(const struct pc_type *type);

struct pc_fingerprint pc_fingerprint_repeat(struct pc_fingerprint part, int64_t count);

/* Of the first `bytes` of a stream of this type. An element that is cut matches no whole one. */
struct pc_fingerprint pc_stream_fingerprint(const struct pc_type *type, int64_t bytes);

static inline bool pc_fingerprints_agree(struct pc_fingerprint a, struct pc_fingerprint b)
{
    return a.hash == b.hash && a.power == b.power;
}
