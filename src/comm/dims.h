/* Choosing the shape of a grid. */
#pragma once

/* Fills in the extents that are 0, in falling order, so that the product of all is `nodes` and
 * the largest and smallest of those filled in differ least. Among such shapes it takes the one
 * whose last extent is highest, then the one before that, and so on. */
int pc_dims_create(int nodes, int dimensions, int *extents);
