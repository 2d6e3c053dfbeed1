/* What a rank says of its windows in a report on waits.
 *
 * A lock does not record its holders, which would cost each lock a store to a shared line. Instead
 * every rank lists the locks that it holds or waits for, and the report shows them side by side.
 */
#pragma once

#include "job/statement.h"

void pc_remark_on_locks(struct pc_statement *statement);
