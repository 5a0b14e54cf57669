"""Runs scenes through the `rockfall` command."""

import csv
import json
import subprocess
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

Json = dict[str, Any]


@dataclass
class Finding:
    """A measured figure, and how near it has to be to theory or to a peer."""

    name: str
    measured: float
    expected: float
    tolerance: float

    def passes(self) -> bool:
        return abs(self.measured - self.expected) <= self.tolerance


@dataclass
class Record:
    # The bodies in each frame.
    frames: list[list[Json]]
    probes: list[dict[str, float]]


@dataclass
class Engine:
    command: str
    backend: str

    def run(self, scene: Json, seconds: float, every: int = 10**9) -> Record:
        with tempfile.TemporaryDirectory() as folder:
            source, trace, table = (Path(folder, name) for name in ("scene.json", "trace.jsonl", "probes.csv"))
            source.write_text(json.dumps(scene))
            flags = ["--seconds", str(seconds), "--every", str(every), "--trace", str(trace), "--backend", self.backend]
            flags += ["--probes", str(table)] if "probes" in scene else []
            subprocess.run([self.command, "run", str(source), *flags], stdout=subprocess.DEVNULL, check=True)
            rows = csv.DictReader(table.read_text().splitlines() if table.exists() else [])
            frames = [json.loads(line)["bodies"] for line in trace.read_text().splitlines()]
            return Record(frames, [{column: float(value) for column, value in row.items()} for row in rows])


def hertz_scene(material: Json, bodies: list[Json], **settings: object) -> Json:
    """Every body is of the one material."""
    return {
        "version": 1,
        "settings": {"contact_model": "hertz", **settings},
        "materials": {"stuff": material},
        "bodies": [{"material": "stuff", **body} for body in bodies],
    }


def sphere(radius: float, position: list[float], **keys: object) -> Json:
    return {"shape": {"type": "sphere", "radius": radius}, "position": position, **keys}


FLOOR: Json = {"type": "static", "shape": {"type": "plane"}}
