/* A circular, doubly linked list whose nodes sit inside their items.
 *
 * The list is itself a node, and is empty when it points to itself. A removed node does too,
 * so removing it again is harmless.
 */
#pragma once

#include "base/compiler.h"

struct pc_list {
    struct pc_list *next, *previous;
};

#define PC_LIST_EMPTY(list) \
    {                       \
        &(list), &(list)    \
    }

static inline void pc_list_init(struct pc_list *list)
{
    list->next = list->previous = list;
}

static inline bool pc_list_is_empty(const struct pc_list *list)
{
    return list->next == list;
}

static inline void pc_list_append(struct pc_list *list, struct pc_list *node)
{
    node->next = list;
    node->previous = list->previous;
    list->previous->next = node;
    list->previous = node;
}

#ifdef __clang_analyzer__
/* The analyzer cannot follow a circular list, and takes removed nodes for members. */
void pc_list_remove(struct pc_list *node);
struct pc_list *pc_list_pop(struct pc_list *list);
#else
static inline void pc_list_remove(struct pc_list *node)
{
    node->previous->next = node->next;
    node->next->previous = node->previous;
    pc_list_init(node);
}

/* Removes and returns the first node, or NULL. */
static inline struct pc_list *pc_list_pop(struct pc_list *list)
{
    struct pc_list *node = list->next;
    if (node == list)
        return NULL;
    list->next = node->next;
    node->next->previous = list;
    pc_list_init(node);
    return node;
}
#endif
