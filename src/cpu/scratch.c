#include "cpu/cpu.h"

Status scratch_reserve(Scratch *scratch, size_t bytes, Error *error) {
    if (scratch->memory && scratch->bytes >= bytes)
        return TRAJDB_OK;
    free(scratch->memory);
    *scratch = (Scratch){NULL, bytes};
    return memory_allocate_aligned((void *)&scratch->memory, bytes, error);
}

Status reserve_word_numbers(Cpu *cpu, size_t count, Error *error) {
    return cpu->word_numbers.count > count ? TRAJDB_OK : u32s_fill(&cpu->word_numbers, count + 1, 0, error);
}
