/* Making groups from groups. Each call takes time in proportion to the groups that it reads. */
#pragma once

#include "context/group.h"

int pc_group_incl(struct pc_group *group, int count, const int *ranks, struct pc_group **result);
int pc_group_excl(struct pc_group *group, int count, const int *ranks, struct pc_group **result);

/* A range is a first rank, a last rank and a stride. */
int pc_group_range_incl(struct pc_group *group, int count, int ranges[][3],
                        struct pc_group **result);
int pc_group_range_excl(struct pc_group *group, int count, int ranges[][3],
                        struct pc_group **result);

int pc_group_union(struct pc_group *a, struct pc_group *b, struct pc_group **result);
int pc_group_intersection(struct pc_group *a, struct pc_group *b, struct pc_group **result);
int pc_group_difference(struct pc_group *a, struct pc_group *b, struct pc_group **result);
