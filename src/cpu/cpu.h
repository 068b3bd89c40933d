// The CPU back end's state, and its operations, which live in several files.
#pragma once

#include "base/array.h"
#include "cpu/kernels.h"

// Memory that is kept between calls and holds nothing of value.
typedef struct Scratch {
    void *memory;
    size_t bytes;
} Scratch;

typedef struct Cpu {
    Backend base;
    const CpuKernels *kernels;
    const Block *blocks, *queries;
    U32s bounds; // [query][member]
    ARRAY(Pair) survivors, swapped;
    ARRAY(PairSums) sums; // of the survivors
    U32s tightened;       // their bounds

    Scratch levels, nearest, word_weights, offsets, postings, columns, heaps, sharpenings, member_halves;
    U32s word_numbers; // all 0 between uses
} Cpu;

// Makes room for so many bytes. The contents are lost if it has to grow.
Status scratch_reserve(Scratch *scratch, size_t bytes, Error *error);

// Makes `word_numbers` longer than `count`.
Status reserve_word_numbers(Cpu *cpu, size_t count, Error *error);

// Runs a kernel over so many rows, while `words` has the rows of these slots of the queries. The caller sets
// the `width` and the `column_slots` of `words`.
Status fill_with_words(Cpu *cpu, const Scan *scan, WordRows *words, size_t first_slot, size_t end_slot,
                       PoolTask kernel, size_t rows, void *context, Error *error);

// Sets the table's `rows` and `near` for the slots of its pass. `near` must last as long as the pass.
Status number_rows(Cpu *cpu, GroupScan *table, NearPlaces *near, Error *error);

// The levels of single slots are kept for sharpening only if they take no more.
enum { MOST_LEVEL_BYTES = 1 << 28 };

// Picks the quickest way for the table's rows and the slots of its pass.
GroupFill choose_group_fill(const GroupScan *table);

// Fills the table's levels and its groups, as far as it has them, for `panel.group_count` groups of the
// queries from `panel.first_slot` on.
Status fill_group_panel(Cpu *cpu, GroupScan *table, Error *error);

// Each writes every bound.
Status bound_by_groups(Cpu *cpu, Scan scan, Error *error);
Status bound_by_patches(Cpu *cpu, Scan scan, Error *error);

// Both add to the bounds, which start at 0.
Status scan_by_levels(Cpu *cpu, Scan scan, Error *error);
Status scan_by_place(Cpu *cpu, Scan scan, Error *error);

// Each of these fills a bound for each pair.
Status tighten_with_words(Cpu *cpu, Scan scan, const Pair *pairs, size_t count, Error *error);
Status tighten_by_place(Cpu *cpu, Scan scan, const Pair *pairs, size_t count, Error *error);
Status tighten_by_refining(Cpu *cpu, Scan scan, const Pair *pairs, size_t count, Error *error);

// `work` has the job, any pairs, and the room for the results.
Status work_on_pairs(Cpu *cpu, PoolTask kernel, PairWork work, size_t count, Error *error);

Status refine_similarities(Cpu *cpu, const Job *job, const Pair *pairs, size_t count, PairSums *sums,
                           Error *error);

Status cpu_make_shortlists(Backend *backend, const AllPairs *plan, Shortlists *lists, Error *error);
Status cpu_collect(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                   Survivors *survivors, Error *error);
Status cpu_select(Backend *backend, const Job *job, const KeyWindow *windows, size_t window_count,
                  uint32_t limit, RankKey *keys, uint32_t *counts, Error *error);
