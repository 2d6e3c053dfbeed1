/* State that a later folder keeps on a communicator or a session, inside a struct of its own. */
#pragma once

struct pc_attachment {
    void (*destroy)(struct pc_attachment *attachment); /* runs when the owner is destroyed */
};
