"""Runs a scene over a grid of parameters."""

import itertools
from collections.abc import Callable, Iterable, Iterator, Mapping

import numpy as np
from tqdm.auto import tqdm

from ._arguments import FilePath, number, whole_number
from ._cluster import on_cluster
from ._runs import Measure, Plan, Row, Run, Store, carry_out, failure, make_run
from ._scenes import Scene, document_of
from ._table import Table
from .errors import InvalidError


def sweep(
    scene: Scene | Callable[..., Scene],
    parameters: Mapping[str, Iterable[object]],
    *,
    steps: int | None = None,
    seconds: float | None = None,
    measure: Measure | None = None,
    store: FilePath | None = None,
    cluster: str | None = None,
    backend: str = "auto",
    progress: bool = False,
) -> Table:
    """Runs a scene once for each combination of the parameters' values, and returns a row for each.

    A parameter is a path in the scene, such as `settings.dt`, `materials.sand.friction` or `bodies.crate.mass`. Or the
    scene is a function that takes the parameters as keywords. Each run takes `steps`, or lasts `seconds`. Then
    `measure` is given its world, may step it further, and returns a dict of results; by default they are its
    statistics. A row has the parameters, the results, `state_hash`, and an `error` if its run failed.

    Runs that finish are kept in the folder `store`, so a sweep that is interrupted or widened does only what is left.
    `cluster` is the address of a Ray cluster, or `auto` for the one that is running. Without it, the runs take turns in
    this process.
    """
    if steps is not None and seconds is not None:
        raise InvalidError("steps: cannot be given with `seconds`")
    if steps is None and seconds is None and measure is None:
        raise InvalidError("steps: is needed, or `seconds`, or a `measure` that steps the world")
    if not callable(scene):
        # A file that cannot be read is an error, and not a table of errors.
        document_of(scene)
    lasts = None if seconds is None else number("seconds", seconds)
    plan, kept = Plan(whole_number("steps", steps or 0, bits=63), lasts, measure, backend), Store(store)
    lists = [_values_of(name, values) for name, values in parameters.items()]
    grid = [dict(zip(parameters, values, strict=True)) for values in itertools.product(*lists)]
    results: dict[int, Row] = {}

    with tqdm(total=len(grid), unit="run", disable=not progress) as bar:

        def finish(index: int, row: Row) -> None:
            clashes = [InvalidError(f"measure: `{name}` is a parameter's name") for name in row if name in parameters]
            results[index] = failure(clashes[0]) if clashes else row
            bar.update()

        def runs_left() -> Iterator[tuple[int, Run]]:
            for index, values in enumerate(grid):
                try:
                    run = make_run(scene, values, plan)
                except Exception as error:
                    finish(index, failure(error))
                    continue
                if (row := kept.get(run.key)) is None:
                    yield index, run
                else:
                    finish(index, row)

        here = ((index, run, carry_out(plan, run, backend)) for index, run in runs_left())
        for index, run, row in here if cluster is None else on_cluster(cluster, plan, runs_left()):
            kept.put(run.key, grid[index], row)
            finish(index, row)

    rows = [values | results[index] for index, values in enumerate(grid)]
    last = ["state_hash", "error"]
    names = dict.fromkeys(name for row in [parameters, *rows] for name in row if name not in last)
    return Table([*names, *last], rows)


def _values_of(name: str, values: Iterable[object]) -> list[object]:
    if name in ("state_hash", "error"):
        raise InvalidError(f"{name}: is the name of one of the table's own columns")
    if isinstance(values, str | Mapping) or not isinstance(values, Iterable):
        raise InvalidError(f"{name}: must be a list of values, not {type(values).__name__}")
    return [value.tolist() if isinstance(value, np.ndarray | np.generic) else value for value in values]
