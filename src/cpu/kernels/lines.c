// The kernels of query/device/line_kernels.h.
#include "cpu/kernels/tasks.h"

_Static_assert((int)DOUBLES <= (int)SPARE_UNITS, "a vector must fit in the spare entries");

typedef struct Turn {
    Doubles sine, cosine;
} Turn;

// Adding this leaves a double's nearest integer in its lowest bits.
#define ROUNDING 0x1.8p52

// The nearest right angle is taken off in degrees, which is exact. So the poles, and 180 degrees east and
// west, each give a single vector. What is left is at most 45 degrees, where Taylor's series are right to the
// last bit.
static inline Turn turn_of(Doubles degrees) {
    const Doubles rounded = degrees * (1.0 / 90) + ROUNDING;
    const Longs right_angles = (Longs)rounded;
    const Doubles rest = (degrees - (rounded - ROUNDING) * 90) * (M_PI / 180);
    const Doubles square = rest * rest;
    Doubles sine = {0};
    Doubles cosine = {0};
    double coefficient = 1 / 355687428096000.0; // of the 17th power, which is 1 over 17!
    UNROLLED
    for (int power = 17; power > 1; power -= 2) {
        sine = (coefficient - sine) * square;
        cosine = (coefficient * power - cosine) * square;
        coefficient *= power * (power - 1);
    }
    sine = 1 - sine;
    cosine = 1 - cosine;
    sine *= rest;
    const Longs swapped = ((Longs)sine ^ (Longs)cosine) & -(right_angles & 1);
    const Longs sign = (Longs)doubles_of(-0.0);
    return (Turn){(Doubles)((Longs)sine ^ swapped ^ (sign & -(right_angles & 2))),
                  (Doubles)((Longs)cosine ^ swapped ^ (sign & -((right_angles + 1) & 2)))};
}

void VARIANT(locate)(const Places *places, const uint32_t *numbers, size_t count, Units units) {
    for (size_t i = 0; i < count; i++) {
        units.z[i] = places->lat.items[numbers[i]];
        units.x[i] = places->lon.items[numbers[i]];
    }
    *(Doubles *)(units.z + count) = *(Doubles *)(units.x + count) = *(Doubles *)(units.y + count) =
        (Doubles){0};
    for (size_t i = 0; i < count; i += DOUBLES) {
        const Turn lat = turn_of(*(Doubles *)(units.z + i));
        const Turn lon = turn_of(*(Doubles *)(units.x + i));
        *(Doubles *)(units.x + i) = lat.cosine * lon.cosine;
        *(Doubles *)(units.y + i) = lat.cosine * lon.sine;
        *(Doubles *)(units.z + i) = lat.sine;
    }
}

// It measures to the arc's chord, and allows for the arc as box_with_arcs does.
bool VARIANT(mark_steps)(Units units, size_t steps, Vector3 centre, double chord, char *marks) {
    bool has_marked = false;
    for (size_t i = 0; i < steps; i += DOUBLES) {
        const Doubles x = *(Doubles *)(units.x + i);
        const Doubles y = *(Doubles *)(units.y + i);
        const Doubles z = *(Doubles *)(units.z + i);
        const Doubles step[] = {*(Doubles *)(units.x + i + 1) - x, *(Doubles *)(units.y + i + 1) - y,
                                *(Doubles *)(units.z + i + 1) - z};
        Doubles off[] = {centre.x - x, centre.y - y, centre.z - z};
        const Doubles length = step[0] * step[0] + step[1] * step[1] + step[2] * step[2];
        const Doubles along = off[0] * step[0] + off[1] * step[1] + off[2] * step[2];
        const Doubles share = doubles_min(doubles_max(along, (Doubles){0}), length) / (length + 1e-300);
        UNROLLED
        for (size_t axis = 0; axis < 3; axis++)
            off[axis] -= share * step[axis];
        const Doubles reach = chord + 1e-14 + length * 0.25;
        uint64_t near = lanes_exceeding(reach * reach, off[0] * off[0] + off[1] * off[1] + off[2] * off[2]);
        for (near &= (UINT64_C(1) << MIN(steps - i, DOUBLES)) - 1; near != 0; near &= near - 1) {
            marks[i + (size_t)__builtin_ctzll(near)] = 1;
            has_marked = true;
        }
    }
    return has_marked;
}

void VARIANT(find_nearness)(Units units, size_t count, Vector3 centre, double loss) {
    for (size_t i = 0; i < count; i += DOUBLES) {
        const Doubles x = *(Doubles *)(units.x + i) - centre.x;
        const Doubles y = *(Doubles *)(units.y + i) - centre.y;
        const Doubles z = *(Doubles *)(units.z + i) - centre.z;
        *(Doubles *)(units.x + i) = 1 / (1 + loss * doubles_sqrt(x * x + y * y + z * z));
    }
}
