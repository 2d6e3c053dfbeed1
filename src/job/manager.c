#include "job/manager.h"

#include "base/error.h"
#include "job/words.h"

#include <stdio.h>
#include <string.h>

enum { PIECE = PC_MANAGER_TEXT / 2, KEY_ROOM = 40 };

const struct pc_manager *pc_manager;

static size_t piece_at(size_t offset, size_t size, const char *name, char key[KEY_ROOM])
{
    snprintf(key, KEY_ROOM, "parcell-%s-%zu", name, offset / PIECE);
    return size - offset < PIECE ? size - offset : PIECE;
}

bool pc_manager_put(const char *name, const void *bytes, size_t size)
{
    char key[KEY_ROOM], text[PC_MANAGER_TEXT + 1];
    for (size_t offset = 0; offset < size; offset += PIECE) {
        pc_hex_encode(text, (const char *)bytes + offset, piece_at(offset, size, name, key));
        if (!pc_manager->put(key, text))
            return false;
    }
    return true;
}

bool pc_manager_get(int rank, const char *name, void *bytes, size_t size)
{
    char key[KEY_ROOM], text[PC_MANAGER_TEXT + 1];
    for (size_t offset = 0; offset < size; offset += PIECE) {
        size_t piece = piece_at(offset, size, name, key);
        if (!pc_manager->get(rank, key, text))
            return pc_fail(false, "cannot get rank %d's %s from the launcher: %s", rank, name,
                           pc_failure());
        if (strlen(text) != 2 * piece || !pc_hex_decode((char *)bytes + offset, text, piece))
            return pc_fail(false,
                           "what the launcher has as rank %d's %s is not from this version of "
                           "Parcell.",
                           rank, name);
    }
    return true;
}
