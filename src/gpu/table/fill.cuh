// Fills a table of fine levels: each place against each slot.
#pragma once

#include "gpu/table/layout.cuh"

constexpr unsigned FILL_WARPS = 4;
constexpr unsigned FILL_PLACES = 2 * WARP; // of a warp
constexpr unsigned STAGED_HITS = 16;

// A warp's places, staged a thread to each, so that their words are all looked up at once.
struct StagedPlaces {
    struct alignas(8) Hit {
        uint32_t row;
        float weight;
    };
    struct alignas(16) Head {
        float x, y, z;
        uint32_t hit_count;
    };
    Head heads[WARP];
    Hit hits[STAGED_HITS][WARP];
    TermRange rest[WARP]; // the terms that may not have had room

    __device__ void stage(const Side &members, uint32_t place, const uint32_t *row_of) {
        constexpr unsigned AT_ONCE = 4;
        const unsigned thread = threadIdx.x % WARP;
        TermRange terms = row_of ? terms_at(&members.block, place) : TermRange{};
        uint32_t count = 0;
        for (; terms.first < terms.end && count + AT_ONCE <= STAGED_HITS; terms.first += AT_ONCE) {
            Hit found[AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++) {
                const uint32_t term = min(terms.first + i, terms.end - 1);
                found[i] = {__ldg(row_of + __ldg(members.block.term_word + term)),
                            static_cast<float>(__ldg(members.block.term_weight + term))};
            }
#pragma unroll
            for (unsigned i = 0; i < AT_ONCE; i++)
                if (terms.first + i < terms.end && found[i].row != 0)
                    hits[count++][thread] = found[i];
        }
        const float4 offset = members.offsets[place];
        heads[thread] = {offset.x, offset.y, offset.z, count};
        rest[thread] = terms;
    }
};

// The dot products of a staged place with the thread's columns, whose weights are in row 0 at `weights`.
__device__ inline float4 multiply(const StagedPlaces &staged, unsigned index, const Block &block,
                                  const uint32_t *row_of, const float4 *weights) {
    float4 dot = {};
    const auto add = [&](uint32_t row, float weight) {
        const float4 other = __ldg(weights + size_t{row} * WARP);
        dot = make_float4(fmaf(other.x, weight, dot.x), fmaf(other.y, weight, dot.y),
                          fmaf(other.z, weight, dot.z), fmaf(other.w, weight, dot.w));
    };
    const uint32_t count = staged.heads[index].hit_count;
#pragma unroll 2
    for (uint32_t i = 0; i < count; i++)
        add(staged.hits[i][index].row, staged.hits[i][index].weight);
    const TermRange rest = staged.rest[index];
#pragma unroll 2
    for (uint32_t term = rest.first; term < rest.end; term++)
        add(__ldg(row_of + __ldg(block.term_word + term)),
            static_cast<float>(__ldg(block.term_weight + term)));
    return dot;
}

// A warp holds a sheet's points in registers, and streams places past them. Without words, `words` is zeroed.
__global__ void __launch_bounds__(FILL_WARPS *WARP)
    fill_levels(Side members, Side queries, Pass pass, WordRows words, StsBound bound, uint16_t *table,
                uint16_t *bundle_best) {
    using Level = uint16_t;
    __shared__ StagedPlaces staged_by_warp[FILL_WARPS];
    StagedPlaces &staged = staged_by_warp[threadIdx.x / WARP];
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t column = blockIdx.y * SHEET_COLUMNS + thread * THREAD_COLUMNS;
    const uint32_t *row_of =
        words.row_of ? words.row_of + size_t{blockIdx.y} * queries.block.word_count : nullptr;
    float4 points[THREAD_COLUMNS];
#pragma unroll
    for (unsigned i = 0; i < COUNT_OF(points); i++)
        points[i] = queries.offset_at(min(pass.first + column + i, pass.end - 1));

    const uint32_t place_count = members.block.place_count;
    const auto first_place = static_cast<uint32_t>(thread_number() / WARP * FILL_PLACES);
    for (uint32_t start = first_place; start < min(first_place + FILL_PLACES, place_count); start += WARP) {
        __syncwarp();
        staged.stage(members, min(start + thread, place_count - 1), row_of);
        __syncwarp();
        Level *out = table + cell<Level>(place_count, start, column);
        for (unsigned j = 0; j < min(place_count - start, WARP); j++, out += ROW_LEVELS<Level>) {
            const float4 dot = multiply(staged, j, members.block, row_of,
                                        reinterpret_cast<const float4 *>(words.weights) + thread);
            const float dots[THREAD_COLUMNS] = {dot.x, dot.y, dot.z, dot.w};
            const StagedPlaces::Head place = staged.heads[j];
            Levels<Level, THREAD_COLUMNS> levels;
            uint32_t largest = 0;
#pragma unroll
            for (unsigned c = 0; c < THREAD_COLUMNS; c++) {
                const uint32_t level = level_of(bound, chord_squared(points[c], place), dots[c]);
                levels.at[c] = static_cast<Level>(level);
                largest = max(largest, level);
            }
            if (column < pass.slots())
                *reinterpret_cast<decltype(levels) *>(out) = levels;
            largest = max(largest, __shfl_xor_sync(ALL_LANES, largest, 1));
            if (thread % 2 == 0)
                bundle_best[bundle_cell(place_count, start + j, column / BUNDLE_SLOTS)] =
                    static_cast<Level>(largest);
        }
    }
}
