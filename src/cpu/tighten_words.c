// Sets up the tightening of pairs with words and spreads it over the threads.
#include "cpu/cpu.h"

// So many members' points, with their terms, stay in the L2 cache.
enum { USUAL_POINT_ROOM = 4096 };

Status tighten_with_words(Cpu *cpu, Scan scan, const Pair *pairs, size_t count, Error *error) {
    const size_t workers = pool_threads(cpu->base.pool);
    WordTightening tightening = {.scan = scan,
                                 .pool = cpu->base.pool,
                                 .pairs = pairs,
                                 .weight_room = word_rows_floats(
                                     scan.queries, &(WordRows){.width = TIGHTENED_SLOTS, .column_slots = 1}),
                                 .point_room = MAX(scan.block->longest, USUAL_POINT_ROOM)};
    TRY(reserve_word_numbers(cpu, workers * scan.block->word_count, error));
    TRY(scratch_reserve(&cpu->word_weights, workers * tightening.weight_room * sizeof(float), error));
    TRY(scratch_reserve(&cpu->offsets, workers * tightening.point_room * sizeof(MemberPoint), error));
    tightening.word_row = cpu->word_numbers.items;
    tightening.word_weights = cpu->word_weights.memory;
    tightening.points = cpu->offsets.memory;
    // Each task sets the whole query out anew, which counts if that is a giant.
    const size_t grain = MIN(MAX(divide_up(count, scan.queries->is_giant ? workers : 2 * workers), 1), 128);
    return pool_run(tightening.pool, count, grain, cpu->kernels->tighten_words, &tightening, error);
}
