#include "gpu/coarse/fill.cuh"
#include "gpu/coarse/sheet_words.cuh"

namespace {

constexpr unsigned FILL_WARPS = 4;
constexpr unsigned FILL_BLOCKS = 5;        // that a multiprocessor should have room for
constexpr unsigned FILL_PLACES = 2 * WARP; // of a warp

// A level is added up from here, where a float counts in 256ths, and every step rounds up. The second and
// third bytes of the float are then the level rounded up, which is 0 only if nothing was added.
constexpr float NO_LEVEL = 0x1p15F + 255.0F / 256;

// Offsets are scaled so that the range is a chord of 1. Clamping a squared chord then costs nothing, and one
// multiply-add turns its root into a level.
struct Falloff {
    float scale;
    float height; // the level at a chord of 0, in whole 256ths

    // A steeper slope would not fit in two bytes. The line of that slope starts to fall only where the range
    // ends.
    explicit Falloff(const StsBound &bound) {
        constexpr float MOST_TOP = 64;
        const float widening = bound.top > MOST_TOP ? 1 - 1 / MOST_TOP : 1;
        scale = fminf(bound.arc1 / bound.top * widening, MOST_COARSE_SCALE);
        height = ceilf(bound.space * fminf(bound.top, MOST_TOP) * 256) / 256;
    }
};

// A term of a place whose word the sheet has.
struct alignas(16) Hit {
    uint32_t bundles, first;
    float weight;
};

// The terms of a warp's places are counted through from the first place to the last, and are looked up a
// window at a time. One window is mostly enough.
constexpr unsigned WINDOW_STEPS = 8;
constexpr unsigned STEPS_AT_ONCE = 4;  // so that their reads overlap
constexpr uint32_t GOES_ON = 1U << 31; // in the next window

struct StagedPlaces {
    struct alignas(16) Head {
        float x, y, z;
        uint32_t hits_end; // as bytes of `hits`, perhaps with GOES_ON
    };
    Head heads[WARP];
    Hit hits[WINDOW_STEPS * WARP + 2]; // a fetch may read two more
    uint32_t terms_end[WARP],
        term_shift[WARP]; // of each place; the shift leads to the block's number of a term
    uint32_t window_end;

    __device__ void start(float4 offset, float scale, TermRange terms) {
        const unsigned thread = threadIdx.x % WARP;
        uint32_t end = terms.end - terms.first;
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            const uint32_t before = __shfl_up_sync(ALL_LANES, end, distance);
            end += thread >= distance ? before : 0;
        }
        __syncwarp();
        heads[thread] = {offset.x * scale, offset.y * scale, offset.z * scale, 0};
        terms_end[thread] = end;
        term_shift[thread] = terms.end - end;
        if (thread == 0)
            window_end = 0;
        __syncwarp();
    }

    // A number past the last term has no hit. It reads the last term all the same, since a branch would keep
    // the reads of several calls from overlapping.
    __device__ Hit look_up(const Block &block, const SheetWord *sheet, uint32_t asked, uint32_t total) const {
        const uint32_t number = min(asked, total - 1);
        unsigned owner = 0;
#pragma unroll
        for (unsigned step = WARP / 2; step > 0; step /= 2)
            owner += terms_end[owner + step - 1] <= number ? step : 0;
        const uint32_t term = number + term_shift[owner];
        // These reads go past the L1 cache, which is left to the weights.
        const uint2 word = __ldcg(reinterpret_cast<const uint2 *>(sheet + __ldcg(block.term_word + term)));
        return {asked < total ? word.x : 0, word.y, static_cast<float>(__ldcg(block.term_weight + term))};
    }

    __device__ void advance(const Block &block, const SheetWord *sheet) {
        const unsigned thread = threadIdx.x % WARP;
        const uint32_t first = window_end;
        const uint32_t own_end = terms_end[thread];
        const uint32_t total = terms_end[WARP - 1];
        uint32_t count = 0;
        uint32_t own_hits_end = 0;
        __syncwarp();
        for (uint32_t at = first; at < min(first + WINDOW_STEPS * WARP, total);) {
            Hit some[STEPS_AT_ONCE];
#pragma unroll
            for (unsigned i = 0; i < STEPS_AT_ONCE; i++)
                some[i] = look_up(block, sheet, at + i * WARP + thread, total);
#pragma unroll
            for (const Hit &hit : some) {
                const uint32_t found = __ballot_sync(ALL_LANES, hit.bundles != 0);
                if (hit.bundles != 0)
                    hits[count + __popc(found & ((1U << thread) - 1))] = hit;
                count += __popc(found);
                at += WARP;
                own_hits_end += __popc(__funnelshift_lc(0, found, at - min(own_end, at)));
            }
        }
        heads[thread].hits_end =
            own_hits_end * sizeof(Hit) + (own_end > first + WINDOW_STEPS * WARP ? GOES_ON : 0);
        if (thread == 0)
            window_end = first + WINDOW_STEPS * WARP;
        __syncwarp();
    }
};

// A thread's weights for two hits. They are fetched well before they are added, since they may come from
// afar.
struct FetchedHits {
    static constexpr unsigned COUNT = 2;
    const float4 *halves; // from the thread's bundle on
    // A thread whose bundle lacks a word reads nothing, and multiplies the weights that it last had by 0.
    float4 weights[COUNT][2] = {};
    float factors[COUNT] = {};

    // `first` and `end` count bytes.
    __device__ void fetch(const Hit *hits, uint32_t first, uint32_t end) {
#pragma unroll
        for (unsigned i = 0; i < COUNT; i++) {
            const Hit hit = reinterpret_cast<const Hit *>(reinterpret_cast<const char *>(hits) + first)[i];
            const bool has_word = first + i * static_cast<uint32_t>(sizeof(Hit)) < end &&
                                  (hit.bundles & 1U << threadIdx.x % WARP) != 0;
            factors[i] = has_word ? hit.weight : 0;
            if (has_word) {
                weights[i][0] = __ldg(halves + hit.first);
                weights[i][1] = __ldg(halves + hit.first + PAGE_ENTRIES);
            }
        }
    }

    // Adds the fetched hits, and then the others up to `end`.
    __device__ void add(const Hit *hits, uint32_t first, uint32_t end, float *levels) {
#pragma unroll 1
        for (;; fetch(hits, first, end)) {
#pragma unroll
            for (size_t i = 0; i < size_t{2} * COUNT; i++) {
                const float4 four = weights[i / 2][i % 2];
                float *sums = levels + i % 2 * 4;
                sums[0] = __fmaf_ru(four.x, factors[i / 2], sums[0]);
                sums[1] = __fmaf_ru(four.y, factors[i / 2], sums[1]);
                sums[2] = __fmaf_ru(four.z, factors[i / 2], sums[2]);
                sums[3] = __fmaf_ru(four.w, factors[i / 2], sums[3]);
            }
            first += COUNT * sizeof(Hit);
            if (first >= end)
                return;
        }
    }
};

// A warp holds a sheet's points in registers, and streams places past them.
template <bool WITH_LEVELS, bool WITH_GROUPS>
__global__ void __launch_bounds__(FILL_WARPS *WARP, FILL_BLOCKS)
    fill_levels(const __grid_constant__ CoarseFill fill, SheetWords words, Falloff falloff) {
    __shared__ StagedPlaces staged_by_warp[FILL_WARPS];
    // The shuffle shows the compiler that the loops below are the same for a whole warp.
    const unsigned warp = __shfl_sync(ALL_LANES, threadIdx.x / WARP, 0);
    StagedPlaces &staged = staged_by_warp[warp];
    const Block &block = fill.rows.block;
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t column = blockIdx.y * COARSE_SHEET + thread * BUNDLE_SLOTS;
    const SheetWord *sheet = words.words + size_t{blockIdx.y} * fill.columns.block.word_count;
    FetchedHits fetched = {words.halves + thread};
    float3 points[BUNDLE_SLOTS];
#pragma unroll
    for (unsigned i = 0; i < BUNDLE_SLOTS; i++) {
        const Vector3 offset =
            vector_difference(place_at(&fill.columns.block, fill.columns.place_at(column + i)), block.centre);
        points[i] = make_float3(static_cast<float>(offset.x * falloff.scale),
                                static_cast<float>(offset.y * falloff.scale),
                                static_cast<float>(offset.z * falloff.scale));
    }

    const uint32_t first_place = (blockIdx.x * FILL_WARPS + warp) * FILL_PLACES;
    // NOLINTBEGIN(misc-const-correctness): only some instances write through each of these
    uint8_t *levels_out = fill.levels + cell<uint8_t>(block.place_count, 0, column);
    uint8_t *group_out = fill.groups + cell<uint8_t>(block.place_count, 0, column / BUNDLE_SLOTS);
    // NOLINTEND(misc-const-correctness)
    // Otherwise the compiler works these out anew wherever they are used.
    asm("" : "+l"(fetched.halves), "+l"(levels_out), "+l"(group_out));
    for (uint32_t start = first_place; start < min(first_place + FILL_PLACES, block.place_count);
         start += WARP) {
        const uint32_t count = min(block.place_count - start, WARP);
        staged.start(fill.rows.offsets[start + min(thread, count - 1)], falloff.scale,
                     words.words && thread < count ? terms_at(&block, start + thread) : TermRange{});
        staged.advance(block, sheet);
        uint32_t hits_done = 0;
        const auto *head = staged.heads;
#pragma unroll 1
        for (uint32_t row = start, end = start + count; row < end; row++, head++) {
            StagedPlaces::Head place = *head;
            fetched.fetch(staged.hits, hits_done, place.hits_end % GOES_ON);
            float levels[BUNDLE_SLOTS];
#pragma unroll
            for (unsigned i = 0; i < BUNDLE_SLOTS; i++) {
                const float chord = chord_of(__saturatef(chord_squared(points[i], place)));
                levels[i] = __fmaf_ru(chord, -falloff.height, NO_LEVEL + falloff.height);
            }
            fetched.add(staged.hits, hits_done, place.hits_end % GOES_ON, levels);
            while (place.hits_end >= GOES_ON) {
                staged.advance(block, sheet);
                place.hits_end = head->hits_end;
                fetched.fetch(staged.hits, 0, place.hits_end % GOES_ON);
                fetched.add(staged.hits, 0, place.hits_end % GOES_ON, levels);
            }
            hits_done = place.hits_end;

            uint32_t pairs[BUNDLE_SLOTS / 2];
#pragma unroll
            for (size_t i = 0; i < COUNT_OF(pairs); i++)
                pairs[i] = __vminu2(
                    __byte_perm(__float_as_uint(levels[2 * i]), __float_as_uint(levels[2 * i + 1]), 0x6521),
                    0x00FF00FF);
            if constexpr (WITH_LEVELS)
                store_streaming(reinterpret_cast<uint2 *>(levels_out + size_t{row} * ROW_BYTES),
                                make_uint2(__byte_perm(pairs[0], pairs[1], 0x6420),
                                           __byte_perm(pairs[2], pairs[3], 0x6420)));
            const uint32_t best = __vmaxu2(__vmaxu2(pairs[0], pairs[1]), __vmaxu2(pairs[2], pairs[3]));
            if constexpr (WITH_GROUPS)
                group_out[size_t{row} * ROW_BYTES] = static_cast<uint8_t>(__vmaxu2(best, best >> 16));
        }
    }
}

} // namespace

Status fill_coarse_levels(const CoarseFill &fill, char *words_memory, Error *error) {
    SheetWords words = {};
    if (words_memory)
        TRY(list_words(fill, words_memory, &words, error));
    const dim3 grid(blocks_for(fill.rows.block.place_count, size_t{FILL_WARPS} * FILL_PLACES),
                    blocks_for(fill.columns.pass.slots(), COARSE_SHEET));
    const auto kernel = !fill.groups  ? fill_levels<true, false>
                        : fill.levels ? fill_levels<true, true>
                                      : fill_levels<false, true>;
    kernel<<<grid, FILL_WARPS * WARP, 0, fill.stream>>>(fill, words, Falloff(fill.bound));
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
