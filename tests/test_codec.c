#include <math.h>

#include "base/random.h"
#include "store/codec.h"
#include "support.h"

enum { MOST_VALUES = 1000 };

// Returns the encoded length.
static size_t round_trip(ValueType type, const void *values, size_t count) {
    uint8_t encoded[2 + MOST_VALUES * MAX_VARINT_BYTES] = {0};
    uint64_t decoded[MOST_VALUES + 1];
    const size_t length = page_encode(type, values, count, encoded);
    assert_in_range(length, 1, page_encoded_bound(type, count));
    assert_false(page_decode(type, encoded, length - 1, decoded, count));
    assert_false(page_decode(type, encoded, length + 1, decoded, count));
    assert_false(page_decode(type, encoded, length, decoded, count + 1));
    assert_true(page_decode(type, encoded, length, decoded, count));
    assert_memory_equal(decoded, values, count * value_size(type));
    return length;
}

static void the_bytes_are_as_documented(void **state) {
    (void)state;
    uint8_t encoded[64];
    const double reals[] = {1.5, 1.25, 2}; // 150, -25 and +75 hundredths
    const uint8_t expected[] = {2, 0xAC, 0x02, 49, 0x96, 0x01};
    assert_int_equal(page_encode(VALUE_REAL, reals, 3, encoded), sizeof expected);
    assert_memory_equal(encoded, expected, sizeof expected);
    const uint8_t packed[] = {0x89, 0x05, 0x58, 0x1E, 0x00};
    assert_int_equal(page_encode_packed((uint32_t[]){5, 300, 7}, 3, encoded), sizeof packed);
    assert_memory_equal(encoded, packed, sizeof packed);
}

// The buffers have just the promised sizes, so that a sanitizer sees any step past them.
static void packed_integers_of_every_width_come_back(void **state) {
    (void)state;
    Random random = {1};
    for (unsigned bits = 1; bits <= 32; bits++) {
        for (size_t count = 1; count <= 40; count++) {
            uint32_t values[40];
            uint32_t decoded[41];
            for (size_t i = 0; i < count; i++)
                values[i] = (uint32_t)(random_bits(&random) >> (64 - bits)) | (uint32_t)(i == count / 2)
                                                                                  << (bits - 1);
            uint8_t *encoded = NULL;
            assert_ok(ALLOCATE(encoded, page_encoded_bound(VALUE_U32, count), &test_error));
            const size_t length = page_encode_packed(values, count, encoded);
            assert_int_equal(length, 1 + divide_up(count * MAX(bits, 8), 8));
            assert_int_equal(length, page_packed_length(values, count));
            const uint8_t *at_the_end =
                memmove(encoded + page_encoded_bound(VALUE_U32, count) - length, encoded, length);
            assert_false(page_decode(VALUE_U32, at_the_end, length - 1, decoded, count));
            assert_false(page_decode(VALUE_U32, at_the_end, length, decoded, count + 1));
            assert_true(page_decode(VALUE_U32, at_the_end, length, decoded, count));
            assert_memory_equal(decoded, values, count * sizeof *values);
            free(encoded);
        }
    }
}

static void the_length_of_differences_is_foreseen(void **state) {
    (void)state;
    for (unsigned bits = 0; bits < 32; bits++) {
        for (uint32_t step = (1U << bits) - 1; step <= (1U << bits) + 1; step++) {
            const uint32_t values[] = {step, 0, step, UINT32_MAX, UINT32_MAX - step, 0};
            uint8_t encoded[1 + COUNT_OF(values) * MAX_VARINT_BYTES];
            for (size_t count = 0; count <= COUNT_OF(values); count++)
                assert_int_equal(page_encoded_length(values, count),
                                 page_encode(VALUE_U32, values, count, encoded));
        }
    }
}

static void extreme_values_come_back(void **state) {
    (void)state;
    const uint32_t integers[] = {0, UINT32_MAX, 0, 1, UINT32_MAX};
    const int64_t times[] = {TRAJDB_NO_TIME, INT64_MAX, -1000000, 0, TRAJDB_NO_TIME};
    const double reals[][3] = {
        {-0.0, 0, 1}, {5e-324, 180, -90}, {1e18, 1e9, 0.1}, {179.999999999, -180, 1e-9}, {0.1 + 0.2, 0.3, 1}};
    round_trip(VALUE_U32, integers, COUNT_OF(integers));
    round_trip(VALUE_I64, times, COUNT_OF(times));
    round_trip(VALUE_BYTE, "a\0b", 4);
    for (size_t i = 0; i < COUNT_OF(reals); i++)
        round_trip(VALUE_REAL, reals[i], 3);
}

static void any_mix_of_decimals_comes_back(void **state) {
    (void)state;
    Random random = {1};
    for (uint32_t round = 0; round < 5000; round++) {
        double values[8];
        for (size_t i = 0; i < COUNT_OF(values); i++) {
            const double scale = pow(10, random_below(&random, round % 14 + 1));
            values[i] = rint(random_between(&random, -1, 1) * (round % 2 == 0 ? 180 : 1e6) * scale) / scale;
        }
        round_trip(VALUE_REAL, values, COUNT_OF(values));
    }
}

// Long pages are decoded in bunches, by ways that depend on the lengths of the varints.
static void stretches_of_any_step_come_back(void **state) {
    (void)state;
    Random random = {1};
    for (uint32_t round = 0; round < 300; round++) {
        uint32_t integers[MOST_VALUES];
        int64_t times[MOST_VALUES];
        double reals[MOST_VALUES];
        const size_t count = 1 + random_below(&random, MOST_VALUES);
        uint32_t value = 0;
        for (size_t i = 0, bits = 0; i < count; i++) {
            if (random_below(&random, round % 2 == 0 ? 3 : 150) == 0)
                bits = random_below(&random, 3) == 0 ? 0 : random_below(&random, 32);
            integers[i] = value ^= random_below(&random, 1U << bits);
            times[i] = (int64_t)value * 1000;
            reals[i] = value / 1e7;
        }
        round_trip(VALUE_U32, integers, count);
        round_trip(VALUE_I64, times, count);
        round_trip(VALUE_REAL, reals, count);
    }
}

static void steady_series_take_a_byte_a_value(void **state) {
    (void)state;
    double lats[MOST_VALUES];
    int64_t times[MOST_VALUES];
    for (int64_t i = 0; i < MOST_VALUES; i++) {
        lats[i] = (double)(40750000 + 31 * i) / 1e6;
        times[i] = (1700000000 + 5 * i) * 1000000;
    }
    assert_in_range(round_trip(VALUE_REAL, lats, MOST_VALUES), MOST_VALUES, MOST_VALUES + 5);
    assert_in_range(round_trip(VALUE_I64, times, MOST_VALUES), MOST_VALUES, MOST_VALUES + 5);
}

static void malformed_pages_are_refused(void **state) {
    (void)state;
    uint64_t value = 0;
    const uint8_t unknown_scale[] = {10, 0};
    const uint8_t negative[] = {0, 1};
    const uint8_t endless[] = {0, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0x80, 0};
    assert_false(page_decode(VALUE_REAL, unknown_scale, sizeof unknown_scale, &value, 1));
    assert_false(page_decode(VALUE_I64, unknown_scale, sizeof unknown_scale, &value, 1));
    assert_false(page_decode(VALUE_U32, negative, sizeof negative, &value, 1));
    assert_false(page_decode(VALUE_I64, endless, sizeof endless, &value, 1));
    assert_false(page_decode(VALUE_U32, negative, 0, &value, 1));
    assert_false(page_decode(VALUE_U32, (uint8_t[]){128 + 7, 1}, 2, &value, 1));
    assert_false(page_decode(VALUE_U32, (uint8_t[]){128 + 33, 1, 0, 0, 0, 0}, 6, &value, 1));
    assert_false(page_decode(VALUE_I64, (uint8_t[]){128 + 8, 1}, 2, &value, 1));
}

int main(void) {
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(the_bytes_are_as_documented),
        cmocka_unit_test(packed_integers_of_every_width_come_back),
        cmocka_unit_test(the_length_of_differences_is_foreseen),
        cmocka_unit_test(extreme_values_come_back),
        cmocka_unit_test(any_mix_of_decimals_comes_back),
        cmocka_unit_test(stretches_of_any_step_come_back),
        cmocka_unit_test(steady_series_take_a_byte_a_value),
        cmocka_unit_test(malformed_pages_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
