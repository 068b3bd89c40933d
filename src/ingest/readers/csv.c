#include "ingest/readers/csv.h"

#include <endian.h>

#ifdef __SSE2__
#include <emmintrin.h>
#endif

enum { READ_AHEAD_BYTES = 128 << 10, LONG_ROW_BYTES = 1 << 20, STRETCH_BYTES = 64 };

typedef char Sixteen __attribute__((vector_size(16), aligned(1), may_alias));

// A bit for each of 16 bytes, which is set if the byte can end a cell.
static inline uint64_t cell_ends_in_sixteen(const char *at, char separator) {
    const Sixteen bytes = *(const Sixteen *)at;
    const Sixteen found = (Sixteen)((bytes == separator) | (bytes == '\n') | (bytes == '\r'));
#ifdef __SSE2__
    return (uint64_t)_mm_movemask_epi8((__m128i)found);
#else
    uint64_t halves[2];
    memcpy(halves, &found, sizeof halves);
    // Each byte keeps a different bit, and the product adds the eight bytes up in its highest byte.
    for (size_t i = 0; i < 2; i++)
        halves[i] = (le64toh(halves[i]) & 0x8040201008040201) * 0x0101010101010101 >> 56;
    return halves[0] | halves[1] << 8;
#endif
}

static inline uint64_t cell_ends_in_stretch(const char *at, char separator) {
    uint64_t ends = 0;
    for (size_t i = 0; i < STRETCH_BYTES; i += sizeof(Sixteen))
        ends |= cell_ends_in_sixteen(at + i, separator) << i;
    return ends;
}

static inline const char *find_cell_end(const char *at, const char *end, char separator) {
    for (; end - at >= (ptrdiff_t)sizeof(Sixteen); at += sizeof(Sixteen)) {
        const uint64_t ends = cell_ends_in_sixteen(at, separator);
        if (ends != 0)
            return at + __builtin_ctzll(ends);
    }
    while (at < end && *at != separator && *at != '\n' && *at != '\r')
        at++;
    return at;
}

// The quote that closes the cell whose content starts at `at`, or NULL.
static const char *find_closing_quote(const char *at, const char *end, bool *has_escapes) {
    while ((at = memchr(at, '"', (size_t)(end - at))) != NULL && at + 1 < end && at[1] == '"') {
        *has_escapes = true;
        at += 2;
    }
    return at;
}

// Halves the doubled quotes of every quoted cell. Only those have a quote just before them.
static Status unescape_cells(CsvRecord *record, Error *error) {
    TRY(ARRAY_RESERVE(record->unescaped, record->raw.length, error));
    char *out = record->unescaped.items;
    for (size_t i = 0; i < record->cells.count; i++) {
        Text *cell = &record->cells.items[i];
        if (cell->bytes == record->raw.bytes || cell->bytes[-1] != '"')
            continue;
        const char *start = out;
        for (const char *at = cell->bytes; at < text_end(*cell); at += *at == '"' ? 2 : 1)
            *out++ = *at;
        *cell = text_between(start, out);
    }
    return TRAJDB_OK;
}

// Takes the cell at `at` and returns its end; NULL if it opens a quote that the bytes do not close.
static const char *take_cell(CsvRecord *record, const char *at, const char *end, char separator, Text *cell,
                             bool *has_escapes) {
    while (at < end && *at != separator && (*at == ' ' || *at == '\t'))
        at++;
    if (at == end || *at != '"') {
        const char *stop = find_cell_end(at, end, separator);
        *cell = text_trim(text_between(at, stop));
        return stop;
    }
    const char *closing = find_closing_quote(at + 1, end, has_escapes);
    if (!closing)
        return NULL;
    *cell = text_between(at + 1, closing);
    record->line_count += count_line_endings(*cell);
    const char *stop = find_cell_end(closing + 1, end, separator);
    if (text_trim(text_between(closing + 1, stop)).length > 0)
        record->shape = CSV_TEXT_AFTER_QUOTE;
    return stop;
}

static Status end_with(CsvRecord *record, CsvShape shape) {
    record->shape = shape;
    return TRAJDB_OK;
}

// The usual row: no quote or padding round a cell, no more cells than a row before it, and more text after
// it. The ends of the cells are found for a whole stretch at once, so that no cell waits for the cell before
// it.
static bool parse_plain(CsvRecord *record, Text bytes, char separator) {
    const char *end = text_end(bytes);
    const char *at = bytes.bytes;
    Text *cells = record->cells.items;
    const char *next_stretch = at;
    uint64_t ends = 0;
    for (size_t count = 0, room = MIN(record->cells.capacity, MAX_COLUMNS); count < room; at++) {
        for (; ends == 0; next_stretch += STRETCH_BYTES) {
            if (end - next_stretch <= STRETCH_BYTES)
                return false;
            ends = cell_ends_in_stretch(next_stretch, separator);
        }
        const char *stop = next_stretch - STRETCH_BYTES + __builtin_ctzll(ends);
        ends &= ends - 1;
        if (stop > at && ((unsigned char)*at <= '"' || (unsigned char)stop[-1] <= ' '))
            return false;
        cells[count++] = text_between(at, stop);
        at = stop;
        if (*stop != separator) {
            record->shape = CSV_WHOLE;
            record->cells.count = count;
            record->line_count = 1;
            record->has_line_in_a_cell = false;
            record->raw = text_between(bytes.bytes, stop + (stop[0] == '\r' && stop[1] == '\n' ? 2 : 1));
            return true;
        }
    }
    return false;
}

Status csv_parse(CsvRecord *record, Text bytes, bool is_final, char separator, Error *error) {
    const char *at = bytes.bytes;
    const char *end = text_end(bytes);
    bool has_escapes = false;
    record->shape = CSV_WHOLE;
    record->cells.count = record->line_count = 0;
    for (;; at++) {
        if (record->cells.count == MAX_COLUMNS)
            return end_with(record, CSV_TOO_MANY_COLUMNS);
        Text cell = {0};
        at = take_cell(record, at, end, separator, &cell, &has_escapes);
        record->is_cut_in_quote = !at;
        if (!at)
            return end_with(record, is_final ? CSV_UNCLOSED_QUOTE : CSV_CUT_SHORT);
        TRY(ARRAY_PUSH(record->cells, cell, error));
        if (at == end || *at != separator)
            break;
    }
    if (!is_final && (at == end || (at + 1 == end && *at == '\r')))
        return end_with(record, CSV_CUT_SHORT);
    record->has_line_in_a_cell = record->line_count > 0;
    if (at < end) {
        at += *at == '\r' && at + 1 < end && at[1] == '\n' ? 2 : 1;
        record->line_count++;
    }
    record->raw = text_between(bytes.bytes, at);
    return has_escapes ? unescape_cells(record, error) : TRAJDB_OK;
}

// For a record that is cut short. Looking ahead for what could end it saves holding a row that is then
// refused.
static bool is_past_the_limit(const CsvRecord *record, const Source *source) {
    const Text unread = source_unread(source);
    if (unread.length > MAX_ROW_BYTES)
        return true;
    const bool may_be_ending = unread.length < LONG_ROW_BYTES || text_end(unread)[-1] == '\r';
    return !may_be_ending && source_lacks_ahead(source, record->is_cut_in_quote ? "\"" : "\r\n",
                                                MAX_ROW_BYTES + 1 - unread.length);
}

Status csv_read(CsvRecord *record, Source *source, char separator, uint64_t line, Error *error) {
    for (;;) {
        const Text unread = source_unread(source);
        if (parse_plain(record, unread, separator))
            break;
        TRY(csv_parse(record, unread, source_ended(source) && !source->is_cut_short, separator, error));
        if (record->shape != CSV_CUT_SHORT)
            break;
        if (source_ended(source)) {
            record->raw = (Text){unread.bytes, 0};
            return TRAJDB_OK;
        }
        if (is_past_the_limit(record, source))
            return source_refuse(source, line, "the row is past the limit of 256 MiB; is a quote left open?",
                                 error);
        TRY(source_fill(source, MIN(2 * unread.length + READ_AHEAD_BYTES, MAX_ROW_BYTES + 1), error));
    }
    if (record->shape == CSV_UNCLOSED_QUOTE)
        return source_refuse(source, line, "a quote opens here and is never closed", error);
    if (record->shape == CSV_TEXT_AFTER_QUOTE && record->line_count > 1)
        return source_refuse(source, line, "a quote opens here and runs into a later row; is it left open?",
                             error);
    if (record->shape == CSV_TOO_MANY_COLUMNS)
        return source_refuse(source, line, "the row is past the limit of 10,000 columns", error);
    source_consume_to(source, text_end(record->raw));
    return TRAJDB_OK;
}

void csv_free(CsvRecord *record) {
    ARRAY_FREE(record->cells);
    ARRAY_FREE(record->unescaped);
}
