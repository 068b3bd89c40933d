#include "ingest/rows/row_pieces.h"

#include "ingest/rows/row_doubts.h"
#include "ingest/rows/row_hints.h"
#include "ingest/rows/row_positions.h"
#include "ingest/rows/row_times.h"

// Fewer pieces than this are not worth a wave.
enum { LEAST_PIECES = 8 };

// More pieces in a wave even out the threads' work, but more forks then find the same new places.
enum { PIECES_PER_THREAD = 4 };

typedef struct Cutting {
    Rows *rows;
    const PieceReader *calls;
    void *reader;
    Wave wave;
    Piece *pieces;
    bool has_ended;
} Cutting;

// ---- One piece ----

// The first rows settle the columns, and are sampled.
static bool can_be_cut(const Rows *rows) {
    return rows->point_count + rows->shape_count >= ROWS_SAMPLED &&
           (rows->point_count == 0 || rows->point_count >= ROWS_SAMPLED) &&
           !row_is_sampled(rows, rows->count + 1);
}

static Status read_piece(void *context, size_t number, Intake *fork, unsigned worker, Error *error) {
    const Cutting *cutting = context;
    const Rows *rows = cutting->rows;
    const FileIntake *file = &rows->intake->file;
    Piece *piece = &cutting->pieces[number];
    intake_begin_file(fork, file->source, file->name);
    fork->file.times = time_column_fork(&file->times);
    fork->file.gdal = file->gdal;
    if (file->conversion)
        TRY(file->gdal->copy_conversion(file->conversion, &fork->file.conversion, error));
    fork->file.swap_remedy = file->swap_remedy;
    fork->file.names_points = file->names_points;
    piece->had_times = file->times.spellings != 0;
    piece->rows = (Rows){.intake = fork,
                         .options = rows->options,
                         .is_table = rows->is_table,
                         .columns = rows->columns,
                         .separator = rows->separator,
                         .is_a_piece = true,
                         .category_has_words = rows->category_has_words,
                         .geometry_rules = rows->geometry_rules,
                         .times = rows->times,
                         .positions = rows->positions};
    TRY(row_doubts_fork(rows, &piece->rows, error));
    return cutting->calls->read_piece(cutting->reader, piece, worker, error);
}

// What a row means can depend on whether an earlier row had a time or a point, and the name of a line on the
// lines before it.
static bool depends_on_earlier_rows(const Rows *rows, const Piece *piece) {
    return piece->had_times != (rows->intake->file.times.spellings != 0) ||
           (piece->rows.point_count > 0 && rows->point_count < ROWS_SAMPLED) ||
           piece->rows.intake->file.unnamed_lines > 0;
}

static Status join_rows(Rows *rows, Rows *piece, uint64_t lines_before, Error *error) {
    Intake *fork = piece->intake;
    rows->count += piece->count;
    rows->point_count += piece->point_count;
    rows->shape_count += piece->shape_count;
    rows->had_own_ids |= piece->had_own_ids;
    rows->had_point_ids |= piece->had_point_ids;
    rows->had_orders |= piece->had_orders;
    rows->category_has_words |= piece->category_has_words;
    rows->had_spelled_gaps |= piece->had_spelled_gaps;
    rows->had_quoted_gaps |= piece->had_quoted_gaps;
    rows->had_unnamed_lines |= piece->had_unnamed_lines;
    rows->intake->file.is_recorded |= fork->file.is_recorded;
    rows->intake->file.names_points |= fork->file.names_points;
    row_times_join(&rows->times, &piece->times, lines_before);
    row_positions_join(&rows->positions, &piece->positions);
    TRY(row_doubts_join(rows, piece, error));
    return time_column_join(&rows->intake->file.times, &fork->file.times, lines_before,
                            fork->builder.set.point_time.items, builder_point_count(&fork->builder), error);
}

static Status catch_up(Cutting *cutting, uint64_t position, Error *error) {
    if (cutting->calls->position(cutting->reader) >= position)
        return TRAJDB_OK;
    TRY(wave_settle(&cutting->wave, error));
    return cutting->calls->read_up_to(cutting->reader, position, &cutting->has_ended, error);
}

// A piece has only guessed where its first row starts, since a quoted cell can hold a line ending. The rows
// before it show whether the guess was right.
static Status try_to_join(Cutting *cutting, Piece *piece, bool *has_joined, Error *error) {
    const PieceReader *calls = cutting->calls;
    TRY(catch_up(cutting, piece->start, error));
    TRY(wave_may_join(&cutting->wave, piece->number, has_joined, error));
    *has_joined = *has_joined && calls->position(cutting->reader) == piece->start &&
                  piece->end > piece->start && !depends_on_earlier_rows(cutting->rows, piece);
    if (!*has_joined)
        return TRAJDB_OK;
    TRY(join_rows(cutting->rows, &piece->rows, calls->line(cutting->reader) - 1, error));
    TRY(wave_join(&cutting->wave, piece->number, error));
    return calls->pass_piece(cutting->reader, piece, error);
}

// ---- Waves ----

static size_t wave_pieces(const Cutting *cutting) {
    return MIN(PIECES_PER_THREAD * (size_t)pool_threads(cutting->rows->intake->relay.pool), MOST_FORKS);
}

// A wave is a quarter as long as all that came before it, within limits. So its forks find most of their
// places in the base.
static uint64_t piece_length(const Cutting *cutting, uint64_t position) {
    return MIN(MAX(position / 4 / wave_pieces(cutting), cutting->calls->shortest), cutting->calls->longest);
}

static Status read_wave(Cutting *cutting, uint64_t start, uint64_t end, size_t *joined, Error *error) {
    const uint64_t length = piece_length(cutting, start);
    const size_t count = divide_up(end - start, length);
    for (size_t i = 0; i < count; i++) {
        rows_free(&cutting->pieces[i].rows);
        cutting->pieces[i] =
            (Piece){.number = i, .start = start + i * length, .end = MIN(start + (i + 1) * length, end)};
    }
    TRY(wave_start(&cutting->wave, count, error));
    Error ahead = {.status = TRAJDB_OK};
    const Status read_ahead =
        cutting->calls->read_ahead ? cutting->calls->read_ahead(cutting->reader, &ahead) : TRAJDB_OK;
    TRY(wave_wait(&cutting->wave, error));
    if (read_ahead != TRAJDB_OK)
        return error_pass_on(&ahead, error);
    for (size_t i = 0; i < count; i++) {
        bool has_joined = false;
        TRY(try_to_join(cutting, &cutting->pieces[i], &has_joined, error));
        *joined += has_joined;
    }
    TRY(catch_up(cutting, end, error));
    return wave_finish(&cutting->wave, error);
}

static Status read_waves(Cutting *cutting, Error *error) {
    const PieceReader *calls = cutting->calls;
    while (!cutting->has_ended && !can_be_cut(cutting->rows))
        TRY(calls->read_up_to(cutting->reader, calls->position(cutting->reader) + calls->shortest,
                              &cutting->has_ended, error));
    while (!cutting->has_ended) {
        const uint64_t start = calls->position(cutting->reader);
        uint64_t end = start + wave_pieces(cutting) * piece_length(cutting, start);
        TRY(calls->prepare(cutting->reader, &end, error));
        size_t joined = 0;
        if (end - start >= LEAST_PIECES * calls->shortest) {
            if (!cutting->pieces)
                TRY(ALLOCATE(cutting->pieces, MOST_FORKS, error));
            TRY(read_wave(cutting, start, end, &joined, error));
        }
        // Where pieces are declined, waves become rare.
        if (joined == 0)
            TRY(calls->read_up_to(cutting->reader, 4 * end, &cutting->has_ended, error));
    }
    return TRAJDB_OK;
}

Status rows_read_all(Rows *rows, const PieceReader *calls, void *reader, Error *error) {
    Cutting cutting = {.rows = rows,
                       .calls = calls,
                       .reader = reader,
                       .wave = {.intake = rows->intake, .read = read_piece, .context = &cutting}};
    if (!waves_are_possible(rows->intake))
        return calls->read_up_to(reader, UINT64_MAX, &cutting.has_ended, error);
    const Status status = read_waves(&cutting, error);
    for (size_t i = 0; cutting.pieces && i < MOST_FORKS; i++)
        rows_free(&cutting.pieces[i].rows);
    free(cutting.pieces);
    wave_free(&cutting.wave);
    return status;
}
