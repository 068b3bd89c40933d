// What turns a file's bytes into UTF-8 text, a piece at a time.
#pragma once

#include "base/error.h"
#include "base/text.h"

// A step takes from the front of `in`, writes at `out` and moves both on.
typedef struct Flow {
    Text in;
    bool in_is_last;
    char *out;
    size_t room;
    bool may_end; // the input would be whole if it ended here
} Flow;

enum { DECODER_LEAST_ROOM = 16 };

typedef struct Decoder {
    Status (*open)(void **state, const char *argument, Error *error);
    Status (*step)(void *state, Flow *flow, Error *error);
    void (*close)(void *state);
} Decoder;

extern const Decoder GZIP_DECODER, ZSTD_DECODER;

// Its argument names the encoding. It turns what is not valid there into a byte that is not valid in UTF-8,
// so that the reader, which knows the line, reports it.
extern const Decoder ENCODING_DECODER;
