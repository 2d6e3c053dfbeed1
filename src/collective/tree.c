#include "collective/tree.h"

#include <stdbool.h>

static bool contains(struct pc_span span, int rank)
{
    return span.first <= rank && rank < span.end;
}

void pc_tree_place(int size, int rank, int root, struct pc_place *place)
{
    struct pc_tree tree = pc_tree_over(size);
    struct pc_span node = {0, size};
    place->parent = -1;
    place->span = node;
    place->child_count = 0;
    for (int actor = root; node.end - node.first > 1;) {
        int middle = pc_tree_middle(tree, node.first, node.end);
        struct pc_span left = {node.first, middle}, right = {middle, node.end};
        struct pc_span handed = actor < middle ? right : left;
        if (rank == actor)
            place->children[place->child_count++] = handed;
        if (rank == handed.first) {
            place->parent = actor;
            place->span = handed;
        }
        if (contains(handed, rank))
            actor = handed.first;
        node = rank < middle ? left : right;
    }
}
