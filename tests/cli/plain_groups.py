"""HDBSCAN and DBSCAN as their papers define them, on all distances. `distances[a][b]` is that of two ids."""

import math


def components(ids, are_linked):
    rest, found = set(ids), []
    while rest:
        component = [rest.pop()]
        for a in component:
            linked = {b for b in rest if are_linked(a, b)}
            rest -= linked
            component += linked
        found.append(frozenset(component))
    return found


def hdbscan(distances, min_size):
    """The set of clusters. It removes the edges from the longest to the shortest, and watches the graph fall apart."""
    core = {a: sorted([0, *own.values()])[min_size - 1] for a, own in distances.items()}
    length = {a: {b: max(d, core[a], core[b], 5e-7) for b, d in own.items()} for a, own in distances.items()}

    def longest_needed(ids):
        nearest = dict.fromkeys(ids, math.inf)
        longest, a = 0, min(ids)
        while len(nearest) > 1:
            del nearest[a]
            nearest = {b: min(d, length[a][b]) for b, d in nearest.items()}
            a = min(nearest, key=nearest.get)
            longest = max(longest, nearest[a])
        return longest

    def best_within(ids, birth):
        """The clusters to choose within a candidate that was born at this density, and their stability."""
        stability, large = 0, [ids]
        while len(large) == 1:
            before, cut = large[0], longest_needed(large[0])
            large = [c for c in components(before, lambda a, b, cut=cut: length[a][b] < cut) if len(c) >= min_size]
            stability += (len(before) - (len(large[0]) if len(large) == 1 else 0)) * (1 / cut - birth)
        children = [best_within(child, 1 / cut) for child in large]
        of_children = sum(own for _, own in children)
        if len(ids) < len(distances) and stability >= of_children:
            return {ids}, stability
        return {cluster for clusters, _ in children for cluster in clusters}, of_children

    return best_within(frozenset(distances), 0)[0]


def dbscan(distances, min_size, threshold):
    """The set of clusters. An id on a border goes with its nearest core, and in a tie with the first."""
    cores = {a for a, own in distances.items() if 1 + sum(d <= threshold for d in own.values()) >= min_size}
    nearest = {
        a: min(((d, b) for b, d in own.items() if b in cores), default=(math.inf, None)) for a, own in distances.items()
    }
    return {
        cluster | {a for a, (d, b) in nearest.items() if a not in cores and d <= threshold and b in cluster}
        for cluster in components(cores, lambda a, b: distances[a][b] <= threshold)
    }
