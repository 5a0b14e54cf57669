"""Quality gates: a time counts only if the engine also got the scene right."""

import functools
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
    """The rocks fall, and none goes 3 cm into the terrain, which is a square grid of vertices a metre apart."""
    vertices = bodies[0]["shape"]["vertices"]
    side = math.isqrt(len(vertices))

    def ground(x: float, z: float) -> float:
        row, u = divmod(min(max(x - vertices[0][0], 0), side - 1.001), 1)
        column, v = divmod(min(max(z - vertices[0][2], 0), side - 1.001), 1)
        corner = int(row) * side + int(column)
        weights = {0: 1 - u - v, 1: v, side: u} if u + v <= 1 else {side + 1: u + v - 1, 1: 1 - u, side: 1 - v}
        return float(sum(weight * vertices[corner + offset][1] for offset, weight in weights.items()))

    heights = [y - ground(x, z) for x, y, z in ends[1:]]
    radii = [inner_radius(tuple(map(tuple, body["shape"]["points"]))) for body in bodies[1:]]
    sunk = sum(not height >= radius - 0.03 for height, radius in zip(heights, radii, strict=True))
    mean = sum(heights) / len(heights)
    return Verdict(sunk == 0 and mean <= 1.0, f"{sunk} sunk, mean height {mean:.2f} m")


def holds_together(bodies: list[Body], ends: list[Point]) -> Verdict:
    """The net sags, and no two neighbours end half as far apart again as they began."""
    side = math.isqrt(len(bodies))
    spacing = math.dist(bodies[1]["position"], bodies[2]["position"])
    stretch = max(math.dist(one, other) for one, other in zip(ends[1:], ends[1 + side :], strict=False)) / spacing - 1
    sag = max(body["position"][1] - end[1] for body, end in zip(bodies, ends, strict=True))
    return Verdict(stretch <= 0.5 and sag >= spacing, f"stretch {stretch:.1%}, sag {sag:.2f} m")


def hangs(bodies: list[Body], ends: list[Point]) -> Verdict:
    """The chain's last link ends no lower than a tenth of its depth below where it began."""
    stretch = bodies[-1]["position"][1] - ends[-1][1]
    return Verdict(abs(stretch) <= -0.1 * bodies[-1]["position"][1], f"stretch {stretch:.3f} m")


@functools.cache
def inner_radius(points: tuple[tuple[float, ...], ...]) -> float:
    """From the origin to the nearest face of the points' hull."""
    nearest = math.inf
    for corner, one, other in itertools.permutations(points, 3):
        u, v = ([end[k] - corner[k] for k in range(3)] for end in (one, other))
        normal = [u[k - 2] * v[k - 1] - u[k - 1] * v[k - 2] for k in range(3)]
        reach = max(sum(n * x for n, x in zip(normal, point, strict=True)) for point in points)
        nearest = min(nearest, reach / math.hypot(*normal))
    return nearest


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
