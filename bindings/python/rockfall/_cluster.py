"""Carries out a sweep's runs on a Ray cluster."""

import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from typing import Any

from ._runs import Plan, Row, Run, carry_out, failure
from ._scenes import adapters

# How often a run is started again after its worker or its machine has died.
_RETRIES = 3


def _on_worker(plan: Plan, run: Run) -> Row:
    import ray

    backend = plan.backend
    # Ray gives a task its GPU by CUDA_VISIBLE_DEVICES, which Vulkan does not heed.
    for card in ray.get_gpu_ids() if backend in ("auto", "gpu") else []:
        found = adapters()
        alike = [number for number, own in enumerate(found) if own == found[0]]
        if len(alike) > 1 and str(card).isdigit():
            backend = str(alike[int(card) % len(alike)])
    return carry_out(plan, run, backend)


def on_cluster(address: str, plan: Plan, runs: Iterable[tuple[int, Run]]) -> Iterator[tuple[int, Run, Row]]:
    """Yields each run as it finishes. Only twice as many as can work at once are sent ahead."""
    try:
        import ray
    except ImportError as error:
        raise ImportError("a sweep on a cluster needs Ray: pip install 'rockfall[ray]'") from error

    waiting: dict[Any, tuple[int, Run]] = {}

    def next_finished() -> tuple[int, Run, Row]:
        [task], _ = ray.wait(list(waiting))
        try:
            row = ray.get(task)
        except ray.exceptions.RayError as error:
            row = failure(error)
        return *waiting.pop(task), row

    with ExitStack() as stack:
        if not ray.is_initialized():
            os.environ.setdefault("RAY_USAGE_STATS_ENABLED", "0")
            ray.init(address=address)
            stack.callback(ray.shutdown)
        stack.callback(lambda: [ray.cancel(task, force=True) for task in waiting])
        _send_by_value(plan, stack)
        resources = ray.cluster_resources()
        uses_gpus = plan.backend != "cpu" and resources.get("GPU", 0) > 0
        remote = ray.remote(num_gpus=int(uses_gpus), max_retries=_RETRIES)(_on_worker)
        most = 2 * max(int(resources.get("GPU" if uses_gpus else "CPU", 1)), 1)
        for index, run in runs:
            waiting[remote.remote(plan, run)] = index, Run(run.key, b"", {})
            if len(waiting) >= most:
                yield next_finished()
        while waiting:
            yield next_finished()


def _send_by_value(plan: Plan, stack: ExitStack) -> None:
    """The module that `measure` comes from may be on this machine alone."""
    from ray import cloudpickle

    module = sys.modules.get(getattr(plan.measure, "__module__", ""))
    if module is not None and module.__name__ not in cloudpickle.list_registry_pickle_by_value():
        cloudpickle.register_pickle_by_value(module)
        stack.callback(cloudpickle.unregister_pickle_by_value, module)
