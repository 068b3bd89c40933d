#include "questions/passes/route.h"

Status route_make(Route *route, const Located *points, Direction direction, Error *error) {
    const bool is_reversed = direction == DIRECTION_OPPOSITE;
    route->direction = direction;
    route->arcs.count = 0;
    route->first = route->last = located_at(points, is_reversed ? points->count - 1 : 0);
    for (size_t i = 1; i < points->count; i++) {
        const Arc whole =
            arc_between(route->last, located_at(points, is_reversed ? points->count - 1 - i : i));
        const size_t count = whole.angle > 0 ? short_arcs_in(&whole) : 0;
        for (size_t number = 0; number < count; number++)
            TRY(ARRAY_PUSH(route->arcs, short_arc_of(&whole, number, count), error));
        route->last = whole.to;
    }
    return TRAJDB_OK;
}
