#include "runtime/runtime.h"

bool pc_running;
