// Steps from value to value are small, so they take few digits. The digits are those of base64, lowest first.
// Each has five bits of the number, and a sixth that says whether more follow.
#include <math.h>

#include "map/page.h"

enum { BITS_IN_DIGIT = 5, MORE_FOLLOW = 1 << BITS_IN_DIGIT, NO_VALUE = 0 };

static PackedNumber digits_of(uint64_t code) {
    static const char DIGITS[] = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    PackedNumber packed = {""};
    char *next = packed.text;
    for (; code >= MORE_FOLLOW; code >>= BITS_IN_DIGIT)
        *next++ = DIGITS[MORE_FOLLOW + code % MORE_FOLLOW];
    *next = DIGITS[code];
    return packed;
}

// 0, -1, 1, -2 and so on become 1, 2, 3, 4.
static uint64_t code_of(int64_t number) {
    return number < 0 ? 2 * (uint64_t)-number : 2 * (uint64_t)number + 1;
}

PackedNumber pack_degrees(Packer *packer, double degrees) {
    const int64_t value = llround(degrees * 1e7);
    const int64_t step = value - packer->last;
    packer->last = value;
    return digits_of(code_of(step));
}

// Fixes often come at a steady rate, so this packs the change of the step.
PackedNumber pack_time(Packer *packer, int64_t time_us) {
    if (time_us == TRAJDB_NO_TIME)
        return digits_of(NO_VALUE);
    const int64_t time_ms = time_us / 1000 - (time_us % 1000 < 0);
    const int64_t step = time_ms - packer->last;
    const int64_t change = step - packer->last_step;
    *packer = (Packer){time_ms, step};
    return digits_of(code_of(change));
}
