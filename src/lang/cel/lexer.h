// CEL's tokens.
#pragma once

#include "core/base/str.h"

typedef enum {
    TOKEN_END,
    TOKEN_INVALID,  // text that starts no token, up to and with the character that ruled it out
    TOKEN_NAME,
    TOKEN_QUOTED_NAME,
    TOKEN_INT,
    TOKEN_UINT,
    TOKEN_DOUBLE,
    TOKEN_STRING,
    TOKEN_BYTES,
    TOKEN_TRUE,
    TOKEN_FALSE,
    TOKEN_NULL,
    TOKEN_IN,
    TOKEN_EQUAL,
    TOKEN_NOT_EQUAL,
    TOKEN_LESS_EQUAL,
    TOKEN_GREATER_EQUAL,
    TOKEN_AND,
    TOKEN_OR,
    // A token of one character has that character as its kind.
    TOKEN_KIND_COUNT = 128,
} TokenKind;

typedef struct {
    int kind;
    uint32_t start, end;
} Token;

// The first token at or after `at`, past blanks and comments.
Token token_scan(Str text, size_t at);

// The value of a string or bytes token. Returns NULL, or cel-go's words for what is wrong.
const char *token_unescape(Arena *arena, Str token, bool is_bytes, Str *value);

// Words that cannot name a variable or function, though they can name a field.
bool token_is_reserved(Str name);
