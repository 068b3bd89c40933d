// Decimal digits: their powers of ten, and reading eight digits at once.
#pragma once

#include <endian.h>
#include <stdbool.h>
#include <stdint.h>
#include <string.h>

static const int64_t POWER_OF_TEN[] = {1,      10,      100,      1000,      10000,
                                       100000, 1000000, 10000000, 100000000, 1000000000};

// The first byte is the lowest.
static inline uint64_t load_eight_bytes(const char *at) {
    uint64_t bytes = 0;
    memcpy(&bytes, at, sizeof bytes);
    return le64toh(bytes);
}

// Turns each digit into its value, and any other byte into more than 9.
static inline uint64_t digit_values(uint64_t bytes) {
    return bytes ^ UINT64_C(0x3030303030303030);
}

static inline bool are_eight_digits(uint64_t values) {
    return ((values | (values + UINT64_C(0x7676767676767676))) & UINT64_C(0x8080808080808080)) == 0;
}

// Each product joins neighbours: digits into pairs, pairs into fours, and the two fours.
static inline uint64_t number_of_eight_digits(uint64_t values) {
    values = (values * (10 << 8 | 1) >> 8) & UINT64_C(0x00FF00FF00FF00FF);
    values = (values * (100 << 16 | 1) >> 16) & UINT64_C(0x0000FFFF0000FFFF);
    return values * (UINT64_C(10000) << 32 | 1) >> 32;
}
