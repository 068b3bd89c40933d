#include "gpu/coarse/fill.cuh"

namespace {

// ---- The words of the columns ----

// Where a sheet has a word. Most words are in only one or two bundles, so only those bundles have weights.
struct alignas(8) SheetWord {
    uint32_t bundles; // a bit for each
    uint32_t first;   // of their weights, which follow each other; 0 until they have room
};

struct alignas(sizeof(float) * BUNDLE_SLOTS) BundleWeights {
    float4 low, high;
};

struct SheetWords {
    BundleWeights *weights;
    SheetWord *words; // [sheet][word]; null if words do not count
    uint32_t *weights_used;
};

constexpr unsigned COLUMN_THREADS = 8;

size_t most_weights(const Block &block, size_t sheets) {
    return 1 + sheets * WARP * MIN(size_t{BUNDLE_SLOTS} * block.longest_vector, size_t{block.word_count});
}

// A few threads for each column call visit(the sheet's entry for a term's word, column of the sheet, term).
template <typename Visit>
__device__ void for_each_term(const TableColumns &columns, SheetWords words, Visit visit) {
    const size_t column = thread_number() / COLUMN_THREADS;
    if (column >= columns.pass.slots())
        return;
    SheetWord *sheet = words.words + column / COARSE_SHEET * columns.block.word_count;
    const TermRange terms = terms_at(&columns.block, columns.place_at(column));
    for (uint32_t term = terms.first + threadIdx.x % COLUMN_THREADS; term < terms.end; term += COLUMN_THREADS)
        visit(sheet[columns.block.term_word[term]], static_cast<unsigned>(column % COARSE_SHEET), term);
}

__global__ void mark_bundles(const __grid_constant__ TableColumns columns, SheetWords words) {
    for_each_term(columns, words, [](SheetWord &word, unsigned column, uint32_t) {
        atomicOr(&word.bundles, 1U << column / BUNDLE_SLOTS);
    });
}

__global__ void claim_weights(const __grid_constant__ TableColumns columns, SheetWords words) {
    for_each_term(columns, words, [&](SheetWord &word, unsigned, uint32_t) {
        if (atomicCAS(&word.first, 0, UINT32_MAX) != 0)
            return;
        const unsigned count = __popc(word.bundles);
        const uint32_t first = atomicAdd(words.weights_used, count) + 1;
        atomicExch(&word.first, first);
        for (unsigned i = 0; i < count; i++)
            words.weights[first + i] = {};
    });
}

__global__ void spread_weights(const __grid_constant__ TableColumns columns, SheetWords words, float scale) {
    for_each_term(columns, words, [&](const SheetWord &word, unsigned column, uint32_t term) {
        const unsigned before = __popc(word.bundles & ((1U << column / BUNDLE_SLOTS) - 1));
        reinterpret_cast<float *>(words.weights + word.first + before)[column % BUNDLE_SLOTS] =
            static_cast<float>(columns.block.term_weight[term] * scale);
    });
}

Status list_words(const CoarseFill &fill, char *memory, SheetWords *words, Error *error) {
    const TableColumns &columns = fill.columns;
    const size_t sheets = divide_up(columns.pass.slots(), COARSE_SHEET);
    const size_t entries = sheets * columns.block.word_count;
    words->weights = reinterpret_cast<BundleWeights *>(memory);
    words->words = reinterpret_cast<SheetWord *>(words->weights + most_weights(columns.block, sheets));
    words->weights_used = reinterpret_cast<uint32_t *>(words->words + entries);
    CUDA_TRY(cudaMemsetAsync(words->words, 0, (entries + 1) * sizeof(SheetWord)));
    const unsigned blocks = blocks_for(size_t{columns.pass.slots()} * COLUMN_THREADS);
    mark_bundles<<<blocks, THREADS>>>(columns, *words);
    CHECK_LAUNCH();
    claim_weights<<<blocks, THREADS>>>(columns, *words);
    CHECK_LAUNCH();
    spread_weights<<<blocks, THREADS>>>(columns, *words, fill.bound.text);
    CHECK_LAUNCH();
    return TRAJDB_OK;
}

// ---- The levels ----

constexpr unsigned FILL_WARPS = 4;
constexpr unsigned FILL_PLACES = 2 * WARP; // of a warp

// A level is added up from here, where a float counts in 256ths, and every step rounds up. The second and
// third bytes of the float are then the level rounded up, which is 0 only if nothing was added.
constexpr float NO_LEVEL = 0x1p15F + 255.0F / 256;

// A term of a place whose word the sheet has.
struct alignas(16) Hit {
    uint32_t bundles, first;
    float weight;
};

// A warp's places. Their terms are counted through from the first place to the last.
struct StagedPlaces {
    struct alignas(16) Head {
        float x, y, z;
        uint32_t terms_end;
    };
    Head heads[WARP];
    Hit hits[WARP];
};

// Looks up the terms of a warp's places, a window of one term for each thread at a time.
struct TermWindow {
    uint32_t own_end,
        own_shift; // of the thread's place: the end of its terms, and the way from there to the block's
    uint32_t end = 0, found = 0; // of the window; a bit for each of its terms that is a hit

    __device__ explicit TermWindow(TermRange terms) : own_end(terms.end - terms.first) {
        for (unsigned distance = 1; distance < WARP; distance *= 2) {
            const uint32_t before = __shfl_up_sync(ALL_LANES, own_end, distance);
            own_end += threadIdx.x % WARP >= distance ? before : 0;
        }
        own_shift = terms.end - own_end;
    }

    __device__ void advance(const Block &block, const SheetWord *sheet, Hit *hits) {
        const unsigned thread = threadIdx.x % WARP;
        const uint32_t number = end + thread;
        int owner = 0;
#pragma unroll
        for (int step = WARP / 2; step > 0; step /= 2)
            owner += __shfl_sync(ALL_LANES, own_end, owner + step - 1) <= number ? step : 0;
        const uint32_t term = number + __shfl_sync(ALL_LANES, own_shift, owner);
        Hit hit = {};
        if (number < __shfl_sync(ALL_LANES, own_end, WARP - 1)) {
            const uint2 word = __ldg(reinterpret_cast<const uint2 *>(sheet + __ldg(block.term_word + term)));
            hit = {word.x, word.y, static_cast<float>(__ldg(block.term_weight + term))};
        }
        __syncwarp();
        found = __ballot_sync(ALL_LANES, hit.bundles != 0);
        if (hit.bundles != 0)
            hits[__popc(found & ((1U << thread) - 1))] = hit;
        __syncwarp();
        end += WARP;
    }

    // Of the window's hits, the number that come before this term.
    __device__ unsigned hits_before(uint32_t number) const {
        return __popc(__funnelshift_lc(0, found, end - min(number, end)));
    }
};

__device__ void add_hit(Hit hit, const BundleWeights *weights, float *levels) {
    const unsigned thread = threadIdx.x % WARP;
    if ((hit.bundles >> thread & 1) == 0)
        return;
    const BundleWeights *own = weights + (hit.first + __popc(hit.bundles & ((1U << thread) - 1)));
    const float4 low = __ldg(&own->low);
    const float4 high = __ldg(&own->high);
    const float each[BUNDLE_SLOTS] = {low.x, low.y, low.z, low.w, high.x, high.y, high.z, high.w};
#pragma unroll
    for (unsigned i = 0; i < BUNDLE_SLOTS; i++)
        levels[i] = __fmaf_ru(each[i], hit.weight, levels[i]);
}

// A warp holds a sheet's points in registers, and streams places past them.
__global__ void __launch_bounds__(FILL_WARPS *WARP, 8)
    fill_levels(const __grid_constant__ CoarseFill fill, SheetWords words) {
    __shared__ StagedPlaces staged_by_warp[FILL_WARPS];
    StagedPlaces &staged = staged_by_warp[threadIdx.x / WARP];
    const Block &block = fill.rows.block;
    const unsigned thread = threadIdx.x % WARP;
    const uint32_t column = blockIdx.y * COARSE_SHEET + thread * BUNDLE_SLOTS;
    const SheetWord *sheet = words.words + size_t{blockIdx.y} * fill.columns.block.word_count;
    float3 points[BUNDLE_SLOTS];
#pragma unroll
    for (unsigned i = 0; i < BUNDLE_SLOTS; i++) {
        const Vector3 offset =
            vector_difference(place_at(&fill.columns.block, fill.columns.place_at(column + i)), block.centre);
        points[i] = make_float3(static_cast<float>(offset.x), static_cast<float>(offset.y),
                                static_cast<float>(offset.z));
    }

    const auto first_place = static_cast<uint32_t>(thread_number() / WARP * FILL_PLACES);
    for (uint32_t start = first_place; start < min(first_place + FILL_PLACES, block.place_count);
         start += WARP) {
        const uint32_t count = min(block.place_count - start, WARP);
        TermWindow window(words.words && thread < count ? terms_at(&block, start + thread) : TermRange{});
        const float4 offset = fill.rows.offsets[start + min(thread, count - 1)];
        __syncwarp();
        staged.heads[thread] = {offset.x, offset.y, offset.z, window.own_end};
        __syncwarp();
        uint8_t *levels_out = fill.levels + cell<uint8_t>(block.place_count, start, column);
        uint8_t *group_out = fill.groups + cell<uint8_t>(block.place_count, start, column / BUNDLE_SLOTS);
        for (unsigned j = 0, hit = 0; j < count; j++, levels_out += ROW_BYTES, group_out += ROW_BYTES) {
            const StagedPlaces::Head place = staged.heads[j];
            float levels[BUNDLE_SLOTS];
#pragma unroll
            for (unsigned i = 0; i < BUNDLE_SLOTS; i++) {
                const float chord = chord_of(chord_squared(points[i], place));
                levels[i] = __fmaf_ru(__saturatef(fmaf(-chord, fill.bound.arc1, fill.bound.top)),
                                      fill.bound.space, NO_LEVEL);
            }
            for (;; hit = 0) {
#pragma unroll 1
                for (const unsigned end = window.hits_before(place.terms_end); hit < end; hit++)
                    add_hit(staged.hits[hit], words.weights, levels);
                if (place.terms_end <= window.end)
                    break;
                window.advance(block, sheet, staged.hits);
            }
            uint32_t pairs[BUNDLE_SLOTS / 2];
#pragma unroll
            for (size_t i = 0; i < COUNT_OF(pairs); i++)
                pairs[i] = __vminu2(
                    __byte_perm(__float_as_uint(levels[2 * i]), __float_as_uint(levels[2 * i + 1]), 0x6521),
                    0x00FF00FF);
            if (fill.levels)
                __stcs(reinterpret_cast<uint2 *>(levels_out),
                       make_uint2(__byte_perm(pairs[0], pairs[1], 0x6420),
                                  __byte_perm(pairs[2], pairs[3], 0x6420)));
            const uint32_t best = __vmaxu2(__vmaxu2(pairs[0], pairs[1]), __vmaxu2(pairs[2], pairs[3]));
            if (fill.groups)
                *group_out = static_cast<uint8_t>(__vmaxu2(best, best >> 16));
        }
    }
}

} // namespace

size_t coarse_words_bytes(const Block &block, size_t sheets) {
    return most_weights(block, sheets) * sizeof(BundleWeights) +
           (1 + sheets * block.word_count) * sizeof(SheetWord);
}

Status fill_coarse_levels(const CoarseFill &fill, char *words_memory, Error *error) {
    SheetWords words = {};
    if (words_memory)
        TRY(list_words(fill, words_memory, &words, error));
    const dim3 grid(blocks_for(fill.rows.block.place_count, size_t{FILL_WARPS} * FILL_PLACES),
                    blocks_for(fill.columns.pass.slots(), COARSE_SHEET));
    fill_levels<<<grid, FILL_WARPS * WARP>>>(fill, words);
    CHECK_LAUNCH();
    return TRAJDB_OK;
}
