// The free part of a cell is convex. So a way that enters a cell can leave it at every free point that is not
// behind its entry. Ways that cross could have swapped their starts. So a way that enters along the track's
// arc has a label at least as late as a way that enters along the route's arc.
#include "questions/passes/frontier.h"

// The arrivals along the track's arc are [first, end). Both their shares and their labels ascend.
typedef struct Queue {
    Arrival *items;
    size_t first, end;
} Queue;

Status frontier_start(Frontier *frontier, const Route *route, Error *error) {
    frontier_clear(frontier);
    TRY(ARRAY_RESERVE(frontier->at_point, route->arcs.count, error));
    TRY(ARRAY_RESERVE(frontier->at_next_point, route->arcs.count, error));
    return ARRAY_RESERVE(frontier->along_arc, route->arcs.count + 1, error);
}

// Moves the arrivals on to the route's next point, near which `free` is the track's arc. `side` is the
// arrival on the route's arc in between, or NULL.
static void move_up(Queue *queue, Span free, const Arrival *side) {
    if (span_is_empty(free)) {
        queue->end = queue->first;
        return;
    }
    Arrival *items = queue->items;
    while (queue->first < queue->end && items[queue->end - 1].share > free.high)
        queue->end--;
    while (queue->first + 1 < queue->end && items[queue->first + 1].share <= free.low)
        queue->first++;
    if (queue->first < queue->end && items[queue->first].share <= free.low)
        items[queue->first].share = free.low;
    else if (side)
        items[--queue->first] = (Arrival){free.low, side->label, NO_NUMBER};
}

uint32_t frontier_advance(Frontier *frontier, const Route *route, const Radius *radius, const ShortArc *arc,
                          Span start, uint32_t label) {
    const size_t cells = route->arcs.count;
    const Arrival *sides = frontier->at_point.items;
    const size_t side_count = frontier->at_point.count;
    Arrival *next = frontier->at_next_point.items;
    size_t next_count = 0;
    // Each cell adds at most one arrival, at the front.
    Queue queue = {frontier->along_arc.items, cells, cells};
    if (!span_is_empty(start))
        queue.items[queue.end++] = (Arrival){start.low, label, NO_NUMBER};
    for (size_t cell = 0, used = 0; cell < cells; cell++) {
        if (queue.first == queue.end && used == side_count)
            break;
        if (queue.first == queue.end)
            cell = sides[used].route_arc;
        const Arrival *side = used < side_count && sides[used].route_arc == cell ? &sides[used++] : NULL;
        const ShortArc *own = &route->arcs.items[cell];
        const Span exit = span_in_disc(own, arc->arc.to, radius);
        if (!span_is_empty(exit) && queue.first < queue.end)
            next[next_count++] = (Arrival){exit.low, queue.items[queue.end - 1].label, (uint32_t)cell};
        else if (!span_is_empty(exit) && side && side->share <= exit.high)
            next[next_count++] = (Arrival){MAX(side->share, exit.low), side->label, (uint32_t)cell};
        move_up(&queue, span_in_disc(arc, own->arc.to, radius), side);
    }
    frontier->at_next_point.count = next_count;
    SWAP(frontier->at_point, frontier->at_next_point);
    return queue.first < queue.end ? queue.items[queue.end - 1].label : NO_NUMBER;
}

void frontier_free(Frontier *frontier) {
    ARRAY_FREE(frontier->at_point);
    ARRAY_FREE(frontier->at_next_point);
    ARRAY_FREE(frontier->along_arc);
}
