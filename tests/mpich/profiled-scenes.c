// helper
/* For tests/profile, which runs the same programs through this ABI. */
#include "../profile/scenes.c" // NOLINT(bugprone-suspicious-include)
