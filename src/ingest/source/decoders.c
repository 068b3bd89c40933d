#include <errno.h>
#include <iconv.h>
#include <limits.h>
#include <zstd.h>
#include <zstd_errors.h>
#define ZLIB_CONST
#include <zlib.h>

#include "base/array.h"
#include "ingest/source/decoder.h"

static void advance(Flow *flow, size_t taken, size_t written) {
    flow->in = (Text){flow->in.bytes + taken, flow->in.length - taken};
    flow->out += written;
    flow->room -= written;
}

static Status no_memory(Error *error) {
    return FAIL(error, TRAJDB_NO_MEMORY, "out of memory for unpacking");
}

// ---- gzip. zlib's own gzread would pass over a damaged second member in silence. ----

static Status gzip_open(void **state, const char *argument, Error *error) {
    (void)argument;
    enum { GZIP_ONLY = 16 };
    z_stream *stream = NULL;
    TRY(ALLOCATE(stream, 1, error));
    *state = stream;
    return inflateInit2(stream, GZIP_ONLY + MAX_WBITS) == Z_OK ? TRAJDB_OK : no_memory(error);
}

static Status gzip_step(void *state, Flow *flow, Error *error) {
    z_stream *stream = state;
    const uInt given = stream->avail_in = (uInt)MIN(flow->in.length, UINT_MAX);
    const uInt room = stream->avail_out = (uInt)MIN(flow->room, UINT_MAX);
    stream->next_in = (const Bytef *)flow->in.bytes;
    stream->next_out = (Bytef *)flow->out;
    int code = inflate(stream, Z_NO_FLUSH);
    advance(flow, given - stream->avail_in, room - stream->avail_out);
    flow->may_end = code == Z_STREAM_END;
    if (code == Z_STREAM_END)
        code = inflateReset(stream);
    if (code == Z_OK || code == Z_BUF_ERROR)
        return TRAJDB_OK;
    if (code == Z_MEM_ERROR)
        return no_memory(error);
    return FAIL(error, TRAJDB_BAD_INPUT, "the gzip data is corrupt (%s); get the file again",
                stream->msg ? stream->msg : zError(code));
}

static void gzip_close(void *state) {
    (void)inflateEnd(state);
    free(state);
}

const Decoder GZIP_DECODER = {gzip_open, gzip_step, gzip_close};

// ---- zstd ----

static Status zstd_open(void **state, const char *argument, Error *error) {
    (void)argument;
    *state = ZSTD_createDCtx();
    return *state ? TRAJDB_OK : no_memory(error);
}

static Status zstd_step(void *state, Flow *flow, Error *error) {
    ZSTD_inBuffer in = {flow->in.bytes, flow->in.length, 0};
    ZSTD_outBuffer out = {flow->out, flow->room, 0};
    const size_t left = ZSTD_decompressStream(state, &out, &in);
    if (ZSTD_getErrorCode(left) == ZSTD_error_memory_allocation)
        return no_memory(error);
    if (ZSTD_getErrorCode(left) == ZSTD_error_frameParameter_windowTooLarge)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "it needs over 128 MiB to unpack; pipe it through zstd -dc --long=31");
    if (ZSTD_isError(left))
        return FAIL(error, TRAJDB_BAD_INPUT, "the zstd data is corrupt (%s); get the file again",
                    ZSTD_getErrorName(left));
    advance(flow, in.pos, out.pos);
    flow->may_end = left == 0;
    return TRAJDB_OK;
}

static void zstd_close(void *state) {
    ZSTD_freeDCtx(state);
}

const Decoder ZSTD_DECODER = {zstd_open, zstd_step, zstd_close};

// ---- Encodings ----

static Status encoding_open(void **state, const char *argument, Error *error) {
    iconv_t converter = iconv_open("UTF-8", argument);
    if ((intptr_t)converter != -1) {
        *state = converter;
        return TRAJDB_OK;
    }
    if (errno != EINVAL)
        return FAIL(error, TRAJDB_NO_MEMORY, "cannot convert from %s: %s", argument, strerror(errno));
    return FAIL(
        error, TRAJDB_BAD_ARGUMENT,
        "no encoding is named '%s'; usual ones are windows-1252, latin1 and utf-16, and iconv -l lists all",
        excerpt(text_of(argument)).string);
}

static Status encoding_step(void *state, Flow *flow, Error *error) {
    (void)error;
    char *in = (char *)flow->in.bytes; // iconv does not write there
    // With no input, iconv writes the letter that it may be holding for an accent.
    const bool is_flush = flow->in.length == 0 && flow->in_is_last;
    const bool failed =
        iconv(state, is_flush ? NULL : &in, &flow->in.length, &flow->out, &flow->room) == (size_t)-1;
    flow->in.bytes = in;
    flow->may_end = true;
    if (failed && flow->room > 0 && (errno == EILSEQ || (errno == EINVAL && flow->in_is_last))) {
        *flow->out = (char)0xFF;
        advance(flow, 1, 1);
    }
    return TRAJDB_OK;
}

static void encoding_close(void *state) {
    (void)iconv_close(state);
}

const Decoder ENCODING_DECODER = {encoding_open, encoding_step, encoding_close};
