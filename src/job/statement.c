#include "job/statement.h"

/* A rank never writes the last byte of a text, so only the counts can be wrong. */
bool pc_statement_is_sound(const struct pc_statement *statement)
{
    for (int kind = 0; kind < PC_STATED_KINDS; kind++)
        if (statement->counts[kind] < 0 || statement->counts[kind] > PC_STATED_MESSAGES)
            return false;
    return statement->call_count > 0 && statement->call_count <= PC_STATED_CALLS;
}
