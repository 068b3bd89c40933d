"""The yardstick on a GPU: sts in float32 tensors, with one sparse product for the words and the rest compiled."""

import warnings

import numpy as np
import torch
from dataset import EARTH_RADIUS_M, Dataset, Matches

LANE = 8  # trajectories are padded to so many points, so that most of each maximum is a dense reduction
QUERY_CHUNK = 256

warnings.filterwarnings("ignore", "Sparse (CSR|invariant)")


def best_similarities(
    points: torch.Tensor,
    query: torch.Tensor,
    words: torch.Tensor | None,
    vector: torch.Tensor,
    alpha: float,
    reach: float,
) -> tuple[torch.Tensor, torch.Tensor]:
    """Each stored point's best, and each lane's best for each point of the query. `reach` is in radians."""
    square = sum((points[axis, :, None] - query[axis, None, :]) ** 2 for axis in range(3))
    similarity = alpha * (1 - 2 * torch.asin(torch.sqrt(square) / 2) / reach).clamp(min=0)
    if words is not None:
        similarity = similarity + (1 - alpha) * words[vector]
    return similarity.amax(1), similarity.view(-1, LANE, query.shape[1]).amax(1)


class TorchScan:
    def __init__(self, data: Dataset, alpha: float, max_dist_m: float, device: str) -> None:
        def tensor(values: object, dtype: torch.dtype = torch.int64) -> torch.Tensor:
            return torch.tensor(values, dtype=dtype, device=device)

        self.data, self.alpha, self.reach = data, alpha, max_dist_m / EARTH_RADIUS_M
        self.numbers = {name: number for number, name in enumerate(data.ids)}
        lengths = np.diff(data.first_point)
        padded = -(-lengths // LANE) * LANE
        self.first_slot = np.cumsum(padded) - padded
        owner = np.repeat(np.arange(len(lengths)), padded)
        step = np.arange(len(owner)) - self.first_slot[owner]
        point = data.first_point[owner] + np.minimum(step, lengths[owner] - 1)
        unit = np.stack([np.cos(data.lat) * np.cos(data.lon), np.cos(data.lat) * np.sin(data.lon), np.sin(data.lat)])
        self.points = tensor((unit - unit.mean(1, keepdims=True))[:, point], torch.float32).contiguous()
        self.share = tensor((step < lengths[owner]) / lengths[owner], torch.float32).view(-1, LANE)
        self.lane_ends = tensor(np.cumsum([0, *padded // LANE]))
        self.vector, self.host_vector = tensor(data.vector[point]), data.vector[point]
        self.word, self.weight = tensor(data.word), tensor(data.weight, torch.float32)
        self.vectors = (
            torch.sparse_csr_tensor(tensor(data.first_term), self.word, self.weight) if data.word.size else None
        )
        self.best_similarities = torch.compile(best_similarities, dynamic=True)

    def dot_products(self, slots: slice) -> torch.Tensor | None:
        """Of every vector with those of the slots."""
        if self.vectors is None:
            return None
        first_term = self.data.first_term
        terms = [np.arange(first_term[vector], first_term[vector + 1]) for vector in self.host_vector[slots]]
        columns = np.repeat(np.arange(len(terms)), [len(some) for some in terms])
        term, column = torch.tensor(np.stack([np.concatenate(terms), columns]), device=self.word.device)
        dense = self.weight.new_zeros(self.vectors.shape[1], len(terms))
        dense[self.word[term], column] = self.weight[term]
        return self.vectors @ dense

    def top_k(self, query: str, k: int) -> Matches:
        number = self.numbers[query]
        first = int(self.first_slot[number])
        length = int(self.data.first_point[number + 1] - self.data.first_point[number])
        point_best = torch.zeros_like(self.points[0])
        scores = self.points.new_zeros(len(self.numbers))
        for start in range(first, first + length, QUERY_CHUNK):
            slots = slice(start, min(start + QUERY_CHUNK, first + length))
            asked = self.points[:, slots].contiguous()
            of_points, of_lanes = self.best_similarities(
                self.points, asked, self.dot_products(slots), self.vector, self.alpha, self.reach
            )
            point_best = torch.maximum(point_best, of_points)
            scores += torch.segment_reduce(of_lanes, "max", offsets=self.lane_ends, unsafe=True).sum(1) / length
        lane_shares = (point_best.view(-1, LANE) * self.share).sum(1, keepdim=True)
        scores += torch.segment_reduce(lane_shares, "sum", offsets=self.lane_ends, unsafe=True)[:, 0]
        scores[number] = -1
        best, others = scores.topk(k)
        return [(self.data.ids[other], score) for other, score in zip(others.tolist(), best.tolist(), strict=True)]
