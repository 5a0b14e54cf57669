"""Times Rockfall, Nexus and Rapier on the same scene files, and checks the quality of what each one computes."""

import argparse
import json
import statistics
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

from gates import Gate, Verdict, hangs, holds_together, stays_in_bin, stays_on_ground, stays_put

# The steps to time, and the gate that the last state has to pass.
SCENES: dict[str, tuple[int, Gate]] = {
    "small": (120, stays_put),
    "pyramids": (120, stays_put),
    "pile": (240, stays_in_bin),
    "balls": (240, stays_in_bin),
    "rocks": (120, stays_on_ground),
    "net": (120, holds_together),
    "chain": (1200, hangs),
    "plain": (120, stays_on_ground),
    "city": (60, stays_put),
    "million": (60, stays_in_bin),
}
# The adapter for Nexus has no joints.
JOINTED = ("net", "chain")


def heavy_chain() -> str:
    """Twenty links of half a metre hang from a hook. The last is 100 times as heavy as the others."""
    hook = {"type": "static", "shape": {"type": "sphere", "radius": 0.01}, "position": [0, 0, 0]}
    shape = {"type": "box", "half_extents": [0.05, 0.25, 0.05]}
    links = [{"shape": shape, "position": [0, -0.5 * k - 0.25, 0], "mass": 100 if k == 19 else 1} for k in range(20)]
    joints = [{"type": "ball", "a": k, "b": k + 1, "anchor": [0, -0.5 * k, 0]} for k in range(20)]
    settings = {"gravity": [0, -9.81, 0], "dt": 1 / 60, "sleep": False}
    return json.dumps({"version": 1, "settings": settings, "bodies": [hook, *links], "joints": joints})


@dataclass
class Result:
    ms_per_step: float
    verdict: Verdict


def run(command: list[str], scene: Path) -> Result | None:
    """One engine on one scene, or None if the engine failed."""
    steps, gate = SCENES[scene.stem]
    trace = scene.with_suffix(".jsonl")
    flags = ["--steps", str(steps), "--every", str(steps), "--trace", str(trace), "--backend", "gpu", "--json"]
    done = subprocess.run([*command, "run", str(scene), *flags], stdout=subprocess.PIPE, text=True, check=False)
    if done.returncode != 0:
        return None
    last = json.loads(trace.read_text().splitlines()[-1])
    verdict = gate(json.loads(scene.read_text())["bodies"], [body["position"] for body in last["bodies"]])
    return Result(json.loads(done.stdout.splitlines()[-1])["ms_per_step"], verdict)


def race(engines: dict[str, list[str]], scene: Path, runs: int) -> bool:
    """Prints a row for each engine, and returns whether the first passed. They take turns, to share any drift."""
    rounds = [[run(command, scene) for command in engines.values()] for _ in range(runs)]
    for column, name in enumerate(engines):
        pairs = [(ours, theirs) for results in rounds if (ours := results[0]) and (theirs := results[column])]
        if len(pairs) < runs:
            print(f"| {scene.stem} | {name} | | | did not finish |", flush=True)
            continue
        time = statistics.median(theirs.ms_per_step for _, theirs in pairs)
        ratio = statistics.median(theirs.ms_per_step / ours.ms_per_step for ours, theirs in pairs)
        worst = min((theirs.verdict for _, theirs in pairs), key=lambda verdict: verdict.passed)
        quality = f"{'passes' if worst.passed else 'FAILS'}: {worst.figures}"
        print(f"| {scene.stem} | {name} | {time:.2f} | {ratio:.2f} | {quality} |", flush=True)
    return all(results[0] and results[0].verdict.passed for results in rounds)


def main() -> int:
    parser = argparse.ArgumentParser(prog="benches/peers/race", description=__doc__)
    parser.add_argument("scenes", nargs="*", default=list(SCENES)[:7], help=f"any of {', '.join(SCENES)}")
    parser.add_argument("--runs", type=int, default=3, help="how many runs to take the median of (default: 3)")
    parser.add_argument("--without", action="append", default=[], choices=["Nexus", "Rapier"], help="leave a peer out")
    parser.add_argument("--rockfall", required=True, help=argparse.SUPPRESS)
    parser.add_argument("--rapier", required=True, help=argparse.SUPPRESS)
    args = parser.parse_args()
    if args.runs < 1 or not set(args.scenes) <= set(SCENES):
        parser.error(f"give at least one run, and scenes from {', '.join(SCENES)}")
    nexus = [sys.executable, "-B", str(Path(__file__).with_name("nexus.py"))]
    engines = {"Rockfall": [args.rockfall], "Nexus": nexus, "Rapier": [args.rapier]}
    engines = {name: command for name, command in engines.items() if name not in args.without}

    adapters = subprocess.run([args.rockfall, "adapters"], stdout=subprocess.PIPE, text=True, check=True).stdout
    print(f"Adapter {adapters.splitlines()[0]}\n")
    print("| scene | engine | ms a step | times Rockfall's | quality gate |\n| --- | --- | ---: | ---: | --- |")
    passed = True
    for name in args.scenes:
        with tempfile.TemporaryDirectory() as folder:
            scene = Path(folder, f"{name}.json")
            if name == "chain":
                scene.write_text(heavy_chain())
            else:
                subprocess.run([args.rockfall, "scenes", name, "--output", str(scene)], check=True)
            able = {engine: command for engine, command in engines.items() if engine != "Nexus" or name not in JOINTED}
            passed &= race(able, scene, args.runs)
    return 0 if passed else 1


if __name__ == "__main__":
    sys.exit(main())
