/* Lists of strings, and small helpers for text. */
#pragma once

#include "base/compiler.h"

/* A growing list, in the form that exec takes. All zeros is an empty one. */
struct pc_words {
    char **items; /* owned; once there are any, a NULL follows the last */
    int count, room;
};

void pc_words_add(struct pc_words *words, const char *text);
PC_PRINTF(2, 3) void pc_words_format(struct pc_words *words, const char *format, ...);

/* `list` ends with NULL, or is NULL. */
void pc_words_extend(struct pc_words *words, char *const *list);

void pc_words_free(struct pc_words *words);

/* Like sprintf, into new memory. */
PC_PRINTF(1, 2) char *pc_format(const char *format, ...);

/* Frees the old text, which may be NULL, and keeps a copy of the new. */
void pc_replace_text(char **text, const char *value);

bool pc_starts_with(const char *text, const char *prefix);

/* The number that a variable's value starts with: 0 if it has none, `otherwise` if it is unset. */
long pc_variable_number(const char *name, long otherwise);

/* Reads a whole number within bounds. False, with pc_failure() set, for anything else. */
bool pc_parse_number(const char *text, int least, int most, int *number);

/* Two hexadecimal digits for each of `size` bytes, and a NUL. */
void pc_hex_encode(char *text, const void *bytes, size_t size);

/* False unless the text starts with that many pairs of digits. */
bool pc_hex_decode(void *bytes, const char *text, size_t size);

/* Mixes a string, which may be NULL, into a hash. Start from 0. */
uint64_t pc_hash_text(uint64_t hash, const char *text);
