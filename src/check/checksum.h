/* For noticing that a buffer has changed, without keeping a copy of it. */
#pragma once

#include "type/data.h"

uint64_t pc_checksum(const struct pc_data *data);
