#include "check/checked.h"

bool pc_checking;
