/* Work that the threads of a cell divide among themselves. Each is called once by every thread,
 * with its number and their count, and no two touch the same byte of the result.
 */
#pragma once

#include "base/compiler.h"
#include "moc.h"

/* A datatype's handle holds its family, and the logarithm of its size. */
enum pc_moc_family { PC_MOC_TEXTUAL, PC_MOC_RAW, PC_MOC_SIGNED, PC_MOC_UNSIGNED, PC_MOC_REAL };

PC_INLINE int pc_moc_family_of(MOC_Datatype type)
{
    return (type - MOC_CHAR) / 4;
}

PC_INLINE int pc_moc_size_of(MOC_Datatype type)
{
    return 1 << (type & 3);
}

/* Uses the widest accesses that the two addresses allow. The ranges do not overlap. */
void pc_moc_copy_share(void *to, const void *from, int64_t bytes, int thread, int threads);

/* The operation is defined for the type, and both arrays are aligned. */
void pc_moc_combine_share(void *sums, const void *terms, int count, MOC_Datatype type, MOC_Op op,
                          int thread, int threads);
