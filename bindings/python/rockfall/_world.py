"""The world: its steps, its events and probes, its snapshots, and its pictures."""

import json
import os
import tempfile
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, NDArray
from tqdm.auto import tqdm

from . import _native
from ._arguments import FilePath, as_changes, number, vector, whole_number
from ._edits import EditMethods
from ._handles import Bodies, rows_of
from ._joints import JointMethods
from ._output import Camera, Colour
from ._queries import QueryMethods
from ._records import BulkState, Events, Statistics, TriangleLoads, WallImpulses, with_handles
from ._robots import RobotMethods
from ._scenes import Scene, materials_of, prepare, warn
from ._table import Table
from .errors import DeviceError, InvalidError

Checkpoint: TypeAlias = _native.Checkpoint

# A scene that blows up would otherwise give a warning for each body.
_MOST_WARNINGS = 5


class World(RobotMethods, EditMethods, JointMethods, QueryMethods):
    """Bodies and joints on a GPU, or on the CPU.

    A step does not wait for its result, and a read waits for every step so far. A world can be copied and pickled, and
    the copy takes the same `Bodies` and `Joints`. In a notebook it shows as a picture.
    """

    def __init__(self, *, backend: str = "auto", **settings: object) -> None:
        """Makes an empty world. The settings are those of a scene file, such as `gravity` and `dt`.

        `backend` is `auto` for the best GPU or else the CPU, `gpu`, `cpu`, or the number or a part of the description
        of one of the `adapters`.
        """
        self._adopt(prepare({}, None, settings).start(backend), backend, {})

    @classmethod
    def _of(cls, native: "_native.World", backend: str, materials: dict[str, Any]) -> "World":
        world = cls.__new__(cls)
        world._adopt(native, backend, materials)
        return world

    def step(self, n: int = 1, *, progress: bool = False) -> None:
        """Takes `n` steps, with the scene's actions, emitters and sinks. `progress` shows a bar.

        Other Python threads run meanwhile. Ctrl-C stops it between two steps, and the world can go on from there.
        """
        left = n if type(n) is int and 0 <= n < 2**63 else whole_number("n", n, bits=63)
        bar = tqdm(total=left, unit="step") if progress else None
        try:
            while left > 0:
                taken = self._native.step(left)
                left -= taken
                if bar is not None:
                    bar.update(taken)
        finally:
            if bar is not None:
                bar.close()
        warn(self._native.warnings()[:_MOST_WARNINGS])

    def run(self, seconds: float, *, progress: bool = False) -> None:
        """Takes the steps that last this long in simulated time, and waits for them."""
        self.step(self._native.steps_lasting(number("seconds", seconds)), progress=progress)
        self.finish()

    def finish(self) -> None:
        """Waits for the steps so far. Before the first, it compiles the world's kernels."""
        self._native.finish()
        warn(self._native.warnings()[:_MOST_WARNINGS])

    @property
    def step_count(self) -> int:
        """The steps so far."""
        return self._native.clock()[0]

    @property
    def time(self) -> float:
        """The simulated time so far, in seconds."""
        return self._native.clock()[1]

    @property
    def adapter(self) -> str | None:
        """The description of the world's GPU, or `None` on the CPU."""
        return self._native.adapter()

    @property
    def state_hash(self) -> str:
        """The same for two runs that agree bit for bit, as `rockfall run` prints it."""
        return f"{self._native.state_hash():016x}"

    @property
    def settings(self) -> dict[str, Any]:
        """A copy of the settings, with a scene file's keys."""
        return dict(json.loads(self._native.settings())["settings"])

    def change_settings(self, **settings: object) -> None:
        """Changes some settings of a running world."""
        self._native.change_settings(as_changes(settings))

    def statistics(self) -> Statistics:
        """Counts the contacts and the substeps, and measures the energy and the deepest overlap."""
        return Statistics(**self._native.statistics())

    def take_events(self) -> Events:
        """Takes the events so far. Each is handed out once. Contacts have them only if a body has `events`."""
        kinds, columns = self._native.take_events()
        return Events(np.array(kinds, dtype=np.str_), **with_handles(columns))

    def take_probe_rows(self) -> Table:
        """Takes the rows that the scene's probes have finished, with columns such as `time` and `outlet.mass_flow`."""
        names, rows = self._native.take_probe_rows()
        columns = ["step", "time", *names]
        return Table(columns, (dict(zip(columns, [int(row[0]), *row[1:]], strict=True)) for row in rows))

    def add_force_sensors(self, walls: Bodies) -> None:
        """Starts to sum the impulses on these static or kinematic bodies."""
        self._native.add_force_sensors(rows_of(Bodies, "walls", walls))

    def wall_impulses(self, walls: Bodies) -> WallImpulses:
        """Reads the force sensors of these walls."""
        return WallImpulses(**self._native.wall_impulses(rows_of(Bodies, "walls", walls)))

    def triangle_loads(self, walls: Bodies) -> TriangleLoads:
        """Reads the loads and the wear on meshes that have a `wear_coefficient`, with a row for each triangle."""
        return TriangleLoads(**self._native.triangle_loads(rows_of(Bodies, "walls", walls)))

    def bulk_state(self, low: ArrayLike, high: ArrayLike) -> BulkState:
        """Reads the stress, the solid fraction and the coordination number in the box between two corners."""
        bodies, stress, *others = self._native.bulk_state(vector("low", low), vector("high", high))
        return BulkState(bodies, np.array(stress), *others)

    def save(self, path: FilePath) -> None:
        """Writes a snapshot, which `World.resume` and `rockfall run --resume` open."""
        self._native.save(path)

    def snapshot(self) -> bytes:
        """The bytes that `save` would write."""
        return self._native.snapshot()

    @classmethod
    def resume(cls, snapshot: FilePath | bytes, *, backend: str = "auto") -> "World":
        """Opens a snapshot's file or its bytes. On the device that wrote it, the run carries on bit for bit."""
        if isinstance(snapshot, bytes):
            return cls._of(_native.World.from_snapshot(snapshot, backend), backend, {})
        return cls._of(_native.World.load(snapshot, backend), backend, {})

    def checkpoint(self) -> Checkpoint:
        """Keeps the world in memory, for `restore`."""
        return self._native.checkpoint()

    def restore(self, checkpoint: Checkpoint) -> None:
        """Goes back to a checkpoint, as often as you like."""
        self._native.restore(checkpoint, self._backend)

    def __getstate__(self) -> dict[str, Any]:
        return {**vars(self), "_native": self.snapshot()}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state, _names=dict(state["_names"]))
        try:
            self._native = _native.World.from_snapshot(state["_native"], self._backend)
        except (DeviceError, InvalidError) as error:
            warn([f"{error}; the world opens on the best back end here"])
            self._native, self._backend = _native.World.from_snapshot(state["_native"], "auto"), "auto"

    def render(
        self,
        size: tuple[int, int] = (800, 450),
        *,
        seen_from: tuple[float, float] | None = None,
        zoom: float = 1.0,
        colour: Colour = "body",
    ) -> NDArray[np.uint8]:
        """A picture of the whole world, with the shape (height, width, 3). For many, keep a `Camera`."""
        return Camera(size, seen_from=seen_from, zoom=zoom, colour=colour).render(self)

    def view(
        self, before_step: Callable[["World"], object] | None = None, *, colour: Colour = "body", paused: bool = False
    ) -> None:
        """Opens the viewer on a copy of the world, and returns when its window is closed.

        `before_step` is given that copy before each of its steps, to read and to edit. If it raises an exception the
        viewer pauses and shows it, and `view` raises it in the end.
        """

        def call(native: "_native.World") -> None:
            lent = self._of(native, self._backend, self._materials)
            lent._names = self._names
            if before_step is not None:
                before_step(lent)

        self._native.view(self._backend, colour, paused, None if before_step is None else call)

    def __repr__(self) -> str:
        return f"<World: {len(self.bodies)} bodies at step {self.step_count}, on {self.adapter or 'the CPU'}>"

    def _repr_png_(self) -> bytes | None:
        """With no adapter to draw on, a notebook shows the text."""
        with tempfile.TemporaryDirectory() as folder:
            path = Path(folder, "world.png")
            try:
                Camera().save(self, path)
            except DeviceError:
                return None
            return path.read_bytes()


def load(scene: Scene, bodies: int | None = None, backend: str = "auto", **settings: object) -> World:
    """Starts a scene: a scene file, a URDF or an MJCF file, a built-in name, or a dict with a scene file's keys.

    `bodies` is about how many a built-in scene has. The settings replace the scene's own, and `backend` is as in
    `World`.
    """
    if not isinstance(scene, str | os.PathLike | Mapping):
        raise InvalidError(f"scene: must be a path, a name or a dict, not {type(scene).__name__}")
    prepared = prepare(scene, bodies, settings)
    warn(prepared.warnings())
    return World._of(prepared.start(backend), backend, materials_of(scene, prepared))
