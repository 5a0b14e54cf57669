"""Quality gates: a time counts only if the engine also got the scene right."""

import itertools
import math
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

Point = list[float]
Body = dict[str, Any]


@dataclass
class Verdict:
    passed: bool
    figures: str


Gate = Callable[[list[Body], list[Point]], Verdict]


def stays_put(bodies: list[Body], ends: list[Point]) -> Verdict:
    drift = max(math.dist(body["position"], end) for body, end in zip(bodies, ends, strict=True))
    return Verdict(drift <= 0.05, f"drift {drift:.3f} m")


def stays_in_bin(bodies: list[Body], ends: list[Point]) -> Verdict:
    """The bodies fall, none leaves the bin, and no two balls sink far into each other."""
    wall = max((body for body in bodies if body.get("type") == "static"), key=lambda body: body["position"][0])
    inside = wall["position"][0] - wall["shape"]["half_extents"][0]
    poured = [(body, end) for body, end in zip(bodies, ends, strict=True) if body.get("type") != "static"]
    escaped = sum(not (y >= 0 and abs(x) <= inside and abs(z) <= inside) for _, (x, y, z) in poured)
    fall = sum(body["position"][1] - end[1] for body, end in poured) / len(poured)
    overlap = deepest_overlap([end for body, end in poured if body["shape"]["type"] == "sphere"])
    return Verdict(escaped == 0 and overlap <= 0.08 and fall >= 0.5, f"{escaped} escaped, overlap {overlap:.3f} m")


def stays_on_ground(bodies: list[Body], ends: list[Point]) -> Verdict:
    """The rocks fall, and none goes into the terrain, which is a square grid of vertices a metre apart."""
    vertices = bodies[0]["shape"]["vertices"]
    side = math.isqrt(len(vertices))

    def ground(x: float, z: float) -> float:
        row, u = divmod(min(max(x - vertices[0][0], 0), side - 1.001), 1)
        column, v = divmod(min(max(z - vertices[0][2], 0), side - 1.001), 1)
        corner = int(row) * side + int(column)
        weights = {0: (1 - u) * (1 - v), 1: (1 - u) * v, side: u * (1 - v), side + 1: u * v}
        return float(sum(weight * vertices[corner + offset][1] for offset, weight in weights.items()))

    heights = [y - ground(x, z) for x, y, z in ends[1:]]
    sunk = sum(not height >= 0.15 for height in heights)
    mean = sum(heights) / len(heights)
    return Verdict(sunk == 0 and mean <= 1.0, f"{sunk} sunk, mean height {mean:.2f} m")


def deepest_overlap(centres: list[Point]) -> float:
    """Among balls a metre wide."""
    cells: dict[tuple[int, ...], list[Point]] = {}
    deepest = 0.0
    for centre in centres:
        cell = tuple(math.floor(coordinate) for coordinate in centre)
        for near in itertools.product(*((index - 1, index, index + 1) for index in cell)):
            for other in cells.get(near, ()):
                deepest = max(deepest, 1 - math.dist(centre, other))
        cells.setdefault(cell, []).append(centre)
    return deepest
