// Reads the rows of a large table in pieces, a wave of pieces at a time. A *position* counts the bytes of a
// file's text, or the rows of a table in memory.
#pragma once

#include "ingest/rows/rows.h"
#include "ingest/waves.h"

typedef struct Piece {
    size_t number; // in its wave
    // It has the rows that start between these positions. Its reader narrows them to the rows that it has
    // read.
    uint64_t start, end;
    uint64_t line_count; // which the reader sets too; its lines count from 1
    Rows rows;
    bool had_times; // the file had, when the piece began
} Piece;

// A reader's side of the work. `reader` is its own state.
typedef struct PieceReader {
    uint64_t shortest, longest; // of a piece

    // Where the next row starts, and on which line.
    uint64_t (*position)(const void *reader);
    uint64_t (*line)(const void *reader);

    // Gets the input ready for `read_piece` up to `*end`, which it lowers if the input ends before that.
    Status (*prepare)(void *reader, uint64_t *end, Error *error);
    // If it is not NULL, this does a part of the next `prepare` while other threads read pieces.
    Status (*read_ahead)(void *reader, Error *error);

    // On any thread, takes the piece's rows into its `rows`.
    Status (*read_piece)(void *reader, Piece *piece, unsigned worker, Error *error);
    // Moves on to the end of a piece that has joined.
    Status (*pass_piece)(void *reader, const Piece *piece, Error *error);
    // Takes the rows that start before the position into the table's own `rows`. It sets `*has_ended` if it
    // meets the end of the input.
    Status (*read_up_to)(void *reader, uint64_t position, bool *has_ended, Error *error);
} PieceReader;

// Takes all the rows that are left. It uses pieces where that helps, and `read_up_to` elsewhere.
Status rows_read_all(Rows *rows, const PieceReader *calls, void *reader, Error *error);
