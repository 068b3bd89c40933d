// The kernels of the self-tests.
#include "base/array.h"
#include "cpu/kernels/tasks.h"

enum { TILE_VECTORS = MATMUL_TILE / FLOATS };

typedef float Tile[MATMUL_TILE][MATMUL_TILE];

// Past the matrix's edge the tile is 0.
static void load_tile(Tile tile, const float *matrix, size_t side, size_t top, size_t left) {
    for (size_t i = 0; i < MATMUL_TILE; i++) {
        if (top + i < side && left + MATMUL_TILE <= side) {
            memcpy(tile[i], matrix + (top + i) * side + left, sizeof tile[i]);
            continue;
        }
        for (size_t j = 0; j < MATMUL_TILE; j++)
            tile[i][j] = top + i < side && left + j < side ? matrix[(top + i) * side + left + j] : 0;
    }
}

static void multiply_tile(const Matmul *matmul, size_t top, size_t left) {
    const size_t side = matmul->side;
    Floats sums[MATMUL_TILE][TILE_VECTORS] = {0};
    for (size_t along = 0; along < side; along += MATMUL_TILE) {
        Tile a;
        Tile b;
        load_tile(a, matmul->a, side, top, along);
        load_tile(b, matmul->b, side, along, left);
        for (size_t i = 0; i < MATMUL_TILE; i++)
            for (size_t k = 0; k < MATMUL_TILE; k++)
                for (size_t v = 0; v < TILE_VECTORS; v++)
                    sums[i][v] = floats_multiply_add(floats_of(a[i][k]), ((Floats *)b[k])[v], sums[i][v]);
    }
    for (size_t i = 0; i < MIN(MATMUL_TILE, side - top); i++)
        memcpy(matmul->product + (top + i) * side + left, sums[i],
               MIN(MATMUL_TILE, side - left) * sizeof(float));
}

void VARIANT(matmul)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    const Matmul *matmul = context;
    for (size_t row = first; row < end; row++)
        for (size_t left = 0; left < matmul->side; left += MATMUL_TILE)
            multiply_tile(matmul, row * MATMUL_TILE, left);
}

void VARIANT(order_pairs)(void *context, size_t first, size_t end, unsigned worker) {
    (void)worker;
    int32_t *values = context;
    for (size_t pair = first; pair < end; pair++) {
        const int32_t left = values[2 * pair];
        const int32_t right = values[2 * pair + 1];
        values[2 * pair] = MIN(left, right);
        values[2 * pair + 1] = MAX(left, right);
    }
}
