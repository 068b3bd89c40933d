#include "ingest/source/source.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <sys/stat.h>
#include <unistd.h>

#include "ingest/source/signatures.h"

enum { PIECE_BYTES = 64 << 10, MOST_HELD_BYTES = 256 << 20 };

static const struct {
    const char *signature;
    const Decoder *decoder;
} PACKINGS[] = {
    {"\x1F\x8B", &GZIP_DECODER},
    {"\x28\xB5\x2F\xFD", &ZSTD_DECODER},
    {"\x50\x2A\x4D\x18", &ZSTD_DECODER}, // a skippable frame, as pzstd starts with
};

static Status cannot_read(const Source *source, Error *error) {
    return FAIL(error, TRAJDB_IO_ERROR, "cannot read %s: %s", source->name, strerror(errno));
}

// Moves the unread bytes to the front, with room for `length` and a little more.
static Status make_room(Stream *stream, size_t length, Error *error) {
    const Text unread = stream_unread(stream);
    if (stream->consumed > 0)
        memmove(stream->window.items, unread.bytes, unread.length);
    stream->window.count = unread.length;
    stream->passed += stream->consumed;
    stream->consumed = 0;
    return ARRAY_RESERVE(stream->window, length + DECODER_LEAST_ROOM, error);
}

Status source_make_room(Source *source, size_t length, Error *error) {
    return make_room(source->text, length, error);
}

Status source_spend(Source *source, uint64_t bytes, Error *error) {
    if (!source->allowance)
        return TRAJDB_OK;
    if (bytes > *source->allowance)
        return FAIL(error, TRAJDB_BAD_INPUT,
                    "%s: the archive unpacks to more than the limit of 200 times its size; "
                    "if you trust it, unpack it and ingest the folder",
                    source->name);
    *source->allowance -= bytes;
    return TRAJDB_OK;
}

static Status read_some(Source *source, size_t length, Error *error) {
    Stream *file = source->streams;
    char *out = file->window.items + file->window.count;
    size_t got = 0;
    if (source->supply) {
        TRY(source->supply(source->supplier, out, length - file->window.count, &got, error));
    } else {
        const ssize_t count = read(source->descriptor, out, length - file->window.count);
        if (count < 0)
            return errno == EINTR ? TRAJDB_OK : cannot_read(source, error);
        got = (size_t)count;
    }
    file->ended = got == 0;
    file->window.count += got;
    source->bytes_read += got;
    return TRAJDB_OK;
}

static Status decode_some(Source *source, Stream *stream, size_t length, Error *error) {
    Stream *before = stream - 1;
    const Text in = stream_unread(before);
    char *out = stream->window.items + stream->window.count;
    Flow flow = {in, before->ended, out, length + DECODER_LEAST_ROOM - stream->window.count, false};
    const Status status = stream->decoder->step(stream->state, &flow, error);
    if (status != TRAJDB_OK) {
        error_prefix(error, "%s: ", source->name);
        return status;
    }
    if (stream->decoder != &ENCODING_DECODER)
        TRY(source_spend(source, (uint64_t)(flow.out - out), error));
    before->consumed += in.length - flow.in.length;
    stream->window.count += (size_t)(flow.out - out);
    if (flow.out > out || flow.in.length < in.length) {
        stream->may_end = flow.may_end;
    } else {
        stream->ended = before->ended;
        source->is_cut_short |= before->ended && !stream->may_end;
    }
    return TRAJDB_OK;
}

// NOLINTNEXTLINE(misc-no-recursion): there are at most three streams
static Status stream_fill(Source *source, Stream *stream, size_t length, Error *error) {
    if (stream_unread(stream).length >= length || stream->ended)
        return TRAJDB_OK;
    TRY(make_room(stream, length, error));
    while (stream->window.count < length && !stream->ended) {
        TRY(monitor_progress(source->monitor, "reading", source->bytes_read, source->size, error));
        if (stream->decoder && stream_unread(stream - 1).length < DECODER_LEAST_ROOM)
            TRY(stream_fill(source, stream - 1, PIECE_BYTES, error));
        TRY(stream->decoder ? decode_some(source, stream, length, error) : read_some(source, length, error));
    }
    return TRAJDB_OK;
}

Status source_fill(Source *source, size_t length, Error *error) {
    return stream_fill(source, source->text, length, error);
}

static Status add_decoder(Source *source, const Decoder *decoder, Error *error) {
    Stream *stream = ++source->text;
    stream->decoder = decoder;
    stream->may_end = true;
    TRY(ARRAY_RESERVE(stream->window, 1, error));
    return decoder->open(&stream->state, source->encoding, error);
}

Status source_open(Source *source, const char *path, const char *encoding, Monitor *monitor, Error *error) {
    const bool is_stdin = strcmp(path, "-") == 0;
    *source = (Source){.name = is_stdin ? "stdin" : path,
                       .encoding = encoding,
                       .is_standard_input = is_stdin,
                       .monitor = monitor};
    source->text = source->streams;
    source->descriptor =
        is_stdin ? fcntl(STDIN_FILENO, F_DUPFD_CLOEXEC, 0) : open(path, O_RDONLY | O_CLOEXEC);
    struct stat file;
    if (source->descriptor < 0 || fstat(source->descriptor, &file) != 0)
        return cannot_read(source, error);
    // Standard input may be a file of which another program has read a part.
    const off_t start = S_ISREG(file.st_mode) ? lseek(source->descriptor, 0, SEEK_CUR) : -1;
    source->start = (uint64_t)MAX(start, 0);
    source->size = start >= 0 && start < file.st_size ? (uint64_t)(file.st_size - start) : 0;
    return source_start(source, error);
}

static Status read_from_hook(void *supplier, char *out, size_t room, size_t *got, Error *error) {
    const trajdb_input_hooks *hooks = supplier;
    return callback_status(hooks->read(hooks->context, out, room, got), error);
}

Status source_open_hook(Source *source, const trajdb_input_hooks *hooks, const char *encoding,
                        Monitor *monitor, Error *error) {
    *source = (Source){.name = hooks->name ? hooks->name : "stdin",
                       .encoding = encoding,
                       .descriptor = -1,
                       .supply = read_from_hook,
                       .supplier = (void *)hooks,
                       .monitor = monitor};
    source->text = source->streams;
    return source_start(source, error);
}

Status source_start(Source *source, Error *error) {
    TRY(ARRAY_RESERVE(source->text->window, 1, error));
    TRY(source_fill(source, PIECE_BYTES, error));
    Text start = source_unread(source);
    for (size_t i = 0; i < COUNT_OF(PACKINGS) && !source->text->decoder; i++)
        if (text_take_prefix(&start, PACKINGS[i].signature))
            TRY(add_decoder(source, PACKINGS[i].decoder, error));
    return source_fill(source, PIECE_BYTES, error);
}

Status source_start_text(Source *source, Error *error) {
    const char *encoding = source->encoding;
    Text start = source_unread(source);
    const BinaryFormat *binary = binary_format_of(start);
    source->is_binary = binary != NULL;
    if (binary)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s is %s, which trajdb does not read; %s", source->name,
                    binary->name, binary->remedy);
    if (encoding && text_take_prefix(&start, "\uFEFF") && !text_is(text_of(encoding), "utf-8") &&
        !text_is(text_of(encoding), "utf8"))
        return source_refuse(source, 1, "the file is marked as UTF-8; leave out ⟦encoding⟧", error);
    if (encoding)
        TRY(add_decoder(source, &ENCODING_DECODER, error));
    TRY(source_fill(source, PIECE_BYTES, error));
    start = source_unread(source);
    text_take_prefix(&start, "\uFEFF");
    source_consume_to(source, start.bytes);
    return TRAJDB_OK;
}

Status source_open_text(Source *source, const char *name, Text text, Monitor *monitor, Error *error) {
    *source = (Source){.name = name, .descriptor = -1, .monitor = monitor, .streams[0].ended = true};
    source->text = source->streams;
    TRY(ARRAY_RESERVE(source->text->window, text.length + 1, error));
    return bytes_append(&source->text->window, text.bytes, text.length, error);
}

Status source_hold_all(Source *source, const char *title, Error *error) {
    for (size_t wanted = PIECE_BYTES; !source_ended(source); wanted *= 2) {
        if (source_unread(source).length > MOST_HELD_BYTES)
            return FAIL(error, TRAJDB_BAD_INPUT,
                        "%s is %s that is piped, packed or under another extension, and is past the limit of "
                        "256 MiB for that; save it as a file of its own",
                        source->name, title);
        TRY(source_fill(source, MIN(wanted, MOST_HELD_BYTES + 1), error));
    }
    return source_require_whole(source, error);
}

Status source_fill_for_parser(Source *source, size_t stalled, uint64_t line, Error *error) {
    if (stalled > MAX_VALUE_BYTES)
        return source_refuse(source, line, "a value is past the limit of 32 MiB", error);
    return source_fill(source, MAX(MIN(stalled, MAX_VALUE_BYTES + 1 - stalled), PIECE_BYTES), error);
}

Status source_read_at(const Source *source, uint64_t position, size_t length, Bytes *bytes, Error *error) {
    TRY(ARRAY_RESERVE(*bytes, length, error));
    for (bytes->count = 0; bytes->count < length;) {
        const ssize_t got = pread(source->descriptor, bytes->items + bytes->count, length - bytes->count,
                                  (off_t)(source->start + position + bytes->count));
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return cannot_read(source, error);
        bytes->count += (size_t)MAX(got, 0);
    }
    return TRAJDB_OK;
}

Status source_skip_to(Source *source, uint64_t position, Error *error) {
    Stream *text = source->text;
    if (position <= text->passed + text->window.count) {
        text->consumed = position - text->passed;
        return TRAJDB_OK;
    }
    if (lseek(source->descriptor, (off_t)(source->start + position), SEEK_SET) < 0)
        return cannot_read(source, error);
    text->passed = source->bytes_read = position;
    text->consumed = text->window.count = 0;
    return monitor_progress(source->monitor, "reading", source->bytes_read, source->size, error);
}

void source_view(const Source *source, Text text, Source *part) {
    *part = (Source){.name = source->name,
                     .encoding = source->encoding,
                     .descriptor = -1,
                     .is_cut_short = true,
                     .has_ragged_rows = source->has_ragged_rows,
                     .streams[0] = {.window = {(char *)text.bytes, text.length, text.length}, .ended = true}};
    part->text = part->streams;
}

bool source_lacks_ahead(const Source *source, const char *wanted, size_t length) {
    Bytes piece = {0};
    Error ignored; // reading on will say why it fails
    bool lacks = source_is_plain(source);
    for (size_t done = 0; lacks && done < length; done += piece.count) {
        lacks = source_read_at(source, source->bytes_read + done, MIN(PIECE_BYTES, length - done), &piece,
                               &ignored) == TRAJDB_OK &&
                piece.count > 0;
        for (const char *byte = wanted; lacks && *byte; byte++)
            lacks = !memchr(piece.items, *byte, piece.count);
    }
    ARRAY_FREE(piece);
    return lacks;
}

Status source_require_whole(const Source *source, Error *error) {
    if (source->is_cut_short)
        return FAIL(error, TRAJDB_BAD_INPUT, "%s: the compressed data is cut short; get the whole file",
                    source->name);
    return TRAJDB_OK;
}

// UTF-16 has a byte-order mark, or else a NUL beside each ASCII character.
static bool looks_like_utf16(Text text) {
    size_t nuls = 0;
    const size_t length = MIN(text.length, 32);
    for (size_t i = 0; i < length; i++)
        nuls += text.bytes[i] == '\0' && i > 0 && text.bytes[i - 1] != '\0';
    return text_take_prefix(&text, "\xFF\xFE") || text_take_prefix(&text, "\xFE\xFF") || 3 * nuls > length;
}

Status source_require_text(const Source *source, Text text, uint64_t line, Error *error) {
    const size_t valid = text_valid_length(text);
    if (valid == text.length)
        return TRAJDB_OK;
    const bool is_binary = memchr(text.bytes, '\0', text.length);
    if (source->encoding && !is_binary)
        error_set(error, TRAJDB_BAD_INPUT, "the text is not valid %s; name another ⟦encoding⟧",
                  source->encoding);
    else if (is_binary)
        error_set(error, TRAJDB_BAD_INPUT, "this is not %s text; %s",
                  source->encoding ? source->encoding : "UTF-8",
                  looks_like_utf16(text)
                      ? "for UTF-16 use ⟦encoding=utf-16⟧"
                      : "it has a NUL byte, so convert it to CSV, GPX or GeoJSON, or get it again");
    else
        error_set(error, TRAJDB_BAD_INPUT,
                  "byte 0x%02X is not UTF-8; name the file's encoding, as in ⟦encoding=windows-1252⟧",
                  (unsigned char)text.bytes[valid]);
    error_prefix(error, "%s:%" PRIu64 ": ", source->name,
                 line + count_line_endings((Text){text.bytes, valid}));
    return TRAJDB_BAD_INPUT;
}

Status source_refuse(const Source *source, uint64_t line, const char *cause, Error *error) {
    return FAIL(error, TRAJDB_BAD_INPUT, "%s:%" PRIu64 ": %s", source->name, line, cause);
}

void source_close(Source *source) {
    if (source->descriptor >= 0)
        (void)close(source->descriptor); // read only, so nothing can be lost
    for (Stream *stream = source->streams; stream <= source->text; stream++) {
        if (stream->state)
            stream->decoder->close(stream->state);
        ARRAY_FREE(stream->window);
    }
}
