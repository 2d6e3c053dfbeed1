/* The one binary tree over a group's ranks.
 *
 * Every reduction, by whichever algorithm, combines values as this tree does, with the lower
 * ranks on the left. That is why all of them give the same bits. The number of leaves is a power of
 * two; the first leaves hold a pair of ranks each, and the others one. So each node is a range of
 * ranks, which also suits gathers and scatters.
 */
#pragma once

struct pc_tree {
    int leaves, pairs;
};

static inline struct pc_tree pc_tree_over(int size)
{
    int leaves = 1 << (31 - __builtin_clz((unsigned)size));
    return (struct pc_tree){leaves, size - leaves};
}

static inline int pc_tree_leaf_of(struct pc_tree tree, int rank)
{
    return rank < 2 * tree.pairs ? rank / 2 : rank - tree.pairs;
}

static inline int pc_tree_first_rank(struct pc_tree tree, int leaf)
{
    return leaf < tree.pairs ? 2 * leaf : leaf + tree.pairs;
}

/* Where one rank acts for a leaf, it is this one. */
static inline int pc_tree_last_rank(struct pc_tree tree, int leaf)
{
    return pc_tree_first_rank(tree, leaf + 1) - 1;
}

/* Where the right half of a node with at least two ranks begins. */
static inline int pc_tree_middle(struct pc_tree tree, int first, int end)
{
    if (end - first == 2)
        return first + 1;
    return pc_tree_first_rank(tree,
                              (pc_tree_leaf_of(tree, first) + pc_tree_leaf_of(tree, end)) / 2);
}

struct pc_span {
    int first, end;
};

/* One rank's place in a call with a root. The root acts for the nodes that contain it, and the
 * first rank for any other node. */
struct pc_place {
    int parent;          /* -1 at the root */
    struct pc_span span; /* the largest node that this rank acts for */
    int child_count;
    struct pc_span children[32]; /* the largest first */
};

void pc_tree_place(int size, int rank, int root, struct pc_place *place);
