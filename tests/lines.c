#include "lines.h"

#include "base/arc.h"
#include "base/random.h"
#include "questions/located.h"
#include "support.h"

enum { POINTS = 1003, SAMPLES = 64 };

// The first points lie on every multiple of 45 degrees, and the others wander with steps of every size.
static void make_places(Places *places, uint32_t *numbers) {
    Random random = {1};
    double lat = 0;
    double lon = 0;
    for (uint32_t i = 0; i < POINTS; i++) {
        const double step = pow(10, random_between(&random, -7, 2));
        lat = i < 45 ? 45.0 * (i % 5) - 90 : fmin(fmax(lat + random_between(&random, -step, step), -90), 90);
        lon = i < 45 ? 45.0 * (i % 9) - 180 : wrap_longitude(lon + random_between(&random, -step, step));
        assert_ok(places_add(places, lat, lon, 0, &test_error));
        numbers[i] = i;
    }
}

// Every step that has a sample within the chord must be marked, and no short step that is clearly beyond it.
static void check_marks(const LineKernels *kernels, const Located *points, Vector3 centre, double chord) {
    char marks[POINTS] = {0};
    assert_true(kernels->mark_steps(points->units, POINTS - 1, centre, chord, marks));
    assert_false(marks[POINTS - 1]);
    for (size_t i = 0; i + 1 < POINTS; i++) {
        const Arc arc = arc_between(located_at(points, i), located_at(points, i + 1));
        double least = INFINITY;
        for (int sample = 0; sample <= SAMPLES; sample++)
            least = fmin(least, sqrt(vector_square(
                                    vector_difference(arc_point(&arc, (double)sample / SAMPLES), centre))));
        assert_true(marks[i] ? least <= chord + arc.angle * (arc.angle + 1.0 / SAMPLES) : least > chord);
    }
}

void check_line_kernels(const LineKernels *tested, const LineKernels *baseline) {
    Places places = {0};
    uint32_t numbers[POINTS];
    make_places(&places, numbers);
    Located points = {0};
    Located expected = {0};
    assert_ok(locate_places(&points, tested, &places, numbers, POINTS, &test_error));
    assert_ok(locate_places(&expected, baseline, &places, numbers, POINTS, &test_error));
    for (size_t i = 0; i < POINTS; i++) {
        const Vector3 both[] = {located_at(&points, i), located_at(&expected, i)};
        assert_memory_equal(&both[0], &both[1], sizeof both[0]);
        assert_near(metres_between(both[0], unit_vector(places.lat.items[i], places.lon.items[i])), 0, 1e-8);
    }
    for (size_t i = 20; i < POINTS - 1; i += 97) {
        const Arc arc = arc_between(located_at(&points, i), located_at(&points, i + 1));
        check_marks(tested, &points, arc_point(&arc, 0.5), i % 2 == 0 ? 1e-9 : 1e-3);
    }
    const Vector3 centre = located_at(&expected, 500);
    tested->find_nearness(points.units, POINTS, centre, 3);
    for (size_t i = 0; i < POINTS; i++)
        assert_near(points.units.x[i],
                    1 / (1 + 3 * sqrt(vector_square(vector_difference(located_at(&expected, i), centre)))),
                    0);
    located_free(&points);
    located_free(&expected);
    places_free(&places);
}
