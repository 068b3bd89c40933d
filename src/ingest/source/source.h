// The text of one input, unpacked and in UTF-8, through a window that grows only as far as its reader needs.
#pragma once

#include "base/array.h"
#include "base/monitor.h"
#include "ingest/source/decoder.h"

// The most that a reader may need at once: a row, or one string, tag or comment of JSON or XML.
enum { MAX_ROW_BYTES = 256 << 20, MAX_VALUE_BYTES = 32 << 20 };
enum { MAX_COLUMNS = 10000, MAX_NESTING = 100 };

// The file's bytes, or what a decoder makes of the stream before it.
typedef struct Stream {
    Bytes window;
    size_t consumed;
    uint64_t passed; // the bytes before the window
    bool ended;
    const Decoder *decoder;
    void *state;
    bool may_end;
} Stream;

// It must not move once it is open.
typedef struct Source {
    const char *name;     // for messages
    const char *encoding; // or NULL
    int descriptor;       // or -1
    bool is_standard_input;
    // In place of a descriptor, for a file of an archive or the caller's own input. It gives no bytes at the
    // end.
    Status (*supply)(void *supplier, char *out, size_t room, size_t *got, Error *error);
    void *supplier;
    struct Zip *zip;     // that it lies in, or NULL
    uint64_t *allowance; // the bytes that may yet be unpacked from that archive, or NULL
    Monitor *monitor;
    uint64_t size;  // 0 if not known
    uint64_t start; // where reading began, in a file that has a size
    uint64_t bytes_read;
    bool is_cut_short;    // its packed data ended early, and so did the text
    bool has_ragged_rows; // as a sheet has, whose rows end at their last value
    bool is_binary;       // it has been refused for that
    Stream streams[3];
    Stream *text; // the last in use
} Source;

// "-" is standard input. It unpacks gzip and zstd, and has the first bytes at hand. Follow with source_close,
// after a failure too.
Status source_open(Source *source, const char *path, const char *encoding, Monitor *monitor, Error *error);

// Does the same for the input that a program brings itself.
Status source_open_hook(Source *source, const trajdb_input_hooks *hooks, const char *encoding,
                        Monitor *monitor, Error *error);

// Does the same for a source whose other fields have been set.
Status source_start(Source *source, Error *error);

// Next, unless the format is binary: refuses a binary file, converts the encoding, and leaves out a
// byte-order mark.
Status source_start_text(Source *source, Error *error);

// Takes unpacked bytes from any allowance, and fails if it has too few.
Status source_spend(Source *source, uint64_t bytes, Error *error);

// As source_open, for text in memory, which it copies.
Status source_open_text(Source *source, const char *name, Text text, Monitor *monitor, Error *error);

// Reads until `length` unread bytes are at hand or the input ends. The window may move.
Status source_fill(Source *source, size_t length, Error *error);

// Reads to the end, for a format that must be read out of order. `title` says what it is, as in "a zip
// archive".
Status source_hold_all(Source *source, const char *title, Error *error);

// For a parser that is fed: brings the next bytes, more of them if it has taken `stalled` without finishing
// anything, so that a long value is not parsed over and over.
Status source_fill_for_parser(Source *source, size_t stalled, uint64_t line, Error *error);

// True only if at least `length` bytes follow the unread ones, and none of them is among `wanted`. It keeps
// nothing, and so can tell only for a plain file.
bool source_lacks_ahead(const Source *source, const char *wanted, size_t length);

static inline Text stream_unread(const Stream *stream) {
    return (Text){stream->window.items + stream->consumed, stream->window.count - stream->consumed};
}

static inline Text source_unread(const Source *source) {
    return stream_unread(source->text);
}

// Whether nothing follows the unread bytes.
static inline bool source_ended(const Source *source) {
    return source->text->ended;
}

static inline void source_consume_to(Source *source, const char *position) {
    source->text->consumed = (size_t)(position - source->text->window.items);
}

// The bytes of text that have been consumed.
static inline uint64_t source_position(const Source *source) {
    return source->text->passed + source->text->consumed;
}

// Whether the text is a file's bytes as they are, so that it can be read at any position.
static inline bool source_is_plain(const Source *source) {
    return source->descriptor >= 0 && source->size > 0 && !source->text->decoder;
}

// For a plain source, and on any thread: replaces `bytes` by up to `length` bytes from a position on.
Status source_read_at(const Source *source, uint64_t position, size_t length, Bytes *bytes, Error *error);

// Consumes the text up to a position, which only in a plain source may be past the unread bytes.
Status source_skip_to(Source *source, uint64_t position, Error *error);

// After this, the window does not move until something is consumed, or more than `length` bytes are asked
// for.
Status source_make_room(Source *source, size_t length, Error *error);

// Makes `part` a source of some text of another source. It is cut short at its end, and needs no closing.
void source_view(const Source *source, Text text, Source *part);

// Fails if the source `is_cut_short`.
Status source_require_whole(const Source *source, Error *error);

// Fails unless `text`, which starts on `line`, is UTF-8 with no NUL.
Status source_require_text(const Source *source, Text text, uint64_t line, Error *error);

// An error that names the file and the line.
Status source_refuse(const Source *source, uint64_t line, const char *cause, Error *error);

void source_close(Source *source);
