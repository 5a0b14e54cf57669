import copy
import json
import os
import pickle
import signal
import subprocess
import sys
import threading
import time

import numpy as np
import pytest
from conftest import ROOT

import rockfall
from rockfall import InvalidError, shapes

NAN = float("nan")


@pytest.mark.parametrize("backend", ["cpu", "gpu"])
def test_the_hash_is_the_commands(backend):
    world = rockfall.load("small", bodies=30, backend=backend, gravity=[0, -5, 0])
    world.step(20)
    options = ["--bodies", "30", "--steps", "20", "--backend", backend, "--set", "gravity=0,-5,0", "--json"]
    printed = subprocess.run(
        [os.environ["ROCKFALL_COMMAND"], "run", "small", *options], capture_output=True, check=True
    )
    assert world.state_hash == json.loads(printed.stdout)["state_hash"]
    assert (world.adapter is None) == (backend == "cpu")


def test_a_file_and_its_dict_give_the_same_run():
    path = ROOT / "scenes" / "knock_down.json"
    worlds = [rockfall.load(scene, backend="cpu") for scene in (path, json.loads(rockfall._native.read_document(path)))]
    for world in worlds:
        world.step(70)
    assert worlds[0].state_hash == worlds[1].state_hash


def test_arrays_make_the_bodies_that_single_calls_do():
    random = np.random.default_rng(0)
    keys = {
        "position": np.asfortranarray(random.uniform(0, 3, (20, 3))),
        "rotation": random.normal(size=(20, 4)).astype(np.float32),
        "velocity": random.integers(-2, 2, (20, 3)),
        "density": random.uniform(500, 900, 40)[::2],
        "color": random.uniform(0, 1, (20, 3)),
        "tag": np.arange(20, dtype=np.uint64) + np.uint64(2**63),
    }
    heights = random.uniform(0.1, 0.3, 20).astype(np.float32)
    together, singly = rockfall.World(backend="cpu"), rockfall.World(backend="cpu")
    bodies = together.add(shapes.capsule(heights, 0.2), friction=0.1, **keys)
    for row in range(20):
        singly.add(shapes.capsule(heights[row], 0.2), friction=0.1, **{key: own[row] for key, own in keys.items()})
    together.step(10), singly.step(10)
    assert together.state_hash == singly.state_hash
    assert np.array_equal(bodies.tags, keys["tag"])
    assert len(together.add(shapes.sphere(1), position=np.empty((0, 3)))) == 0


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (
            lambda w, b: w.add(shapes.sphere(1), position=[[0, 0, 0], [0, NAN, 0]]),
            r"position\[1\]\[1\]: must be finite",
        ),
        (lambda w, b: w.add(shapes.sphere(1), position=np.zeros((4, 2))), r"position: must have the shape"),
        (lambda w, b: w.add(shapes.sphere([1, 2]), position=np.zeros((3, 3))), r"shape.radius: must have the shape"),
        (lambda w, b: w.add(shapes.sphere([1, -2])), r"radius"),
        (lambda w, b: w.add(shapes.sphere(1), position=np.zeros((2, 3), complex)), r"real numbers, not complex128"),
        (lambda w, b: w.add(shapes.sphere(1), position=[[0, 0, 0], [1, 1]]), r"position"),
        (lambda w, b: w.add(shapes.sphere(1), fricton=1), r"unknown key `fricton`.*friction"),
        (lambda w, b: w.add(shapes.sphere(1), mass=NAN), r"mass: must be finite"),
        (lambda w, b: w.add(shapes.sphere(1), world=[1.5, 2]), r"world: must have whole numbers"),
        (lambda w, b: w.add("sphere"), r"shape: must be a dict"),
        (lambda w, b: w.set(b, velocity=[[1, 0, 0], [1, 0, 0], [1e9, 0, 0]]), r"velocity\[2\]"),
        (lambda w, b: w.set(b, velocity=[1, 0, 0], mass=[1, 1, -1]), r"mass\[2\]"),
        (lambda w, b: w.set(b, velocity=np.ones((3, 3), bool)), r"real numbers, not bool"),
        (lambda w, b: w.set(b, velocity=np.ma.masked_equal(np.eye(3), 0)), r"masked"),
        (lambda w, b: w.set(b, position=[0, 9, 0], rotation=[0, 0, 0, 0]), r"rotation"),
        (lambda w, b: w.apply_impulse(b + w.named("floor"), [1, 0, 0]), r"\[3\]"),
        (lambda w, b: w.apply_force([1, 2], [1, 0, 0]), r"bodies: must be Bodies, not list"),
        (lambda w, b: w.join(b[:2], b[1:], "hinge", anchor=[0, 0, 0], axis=[[0, 0, 1], [0, 0, 0]]), r"axis"),
        (lambda w, b: w.join(b[0], b[[1, 0]], "ball", anchor=[0, 0, 0]), r"b"),
        (lambda w, b: w.cast_rays([0, 0, 0], [0, NAN, 0], 1), r"direction\[1\]"),
        (lambda w, b: w.change_settings(dt=-1), r"^dt: "),
        (lambda w, b: w.step(-1), r"n: must be from 0"),
        (lambda w, b: w.step(1.5), r"n: must have whole numbers"),
    ],
)
def test_bad_input_names_its_cause_and_changes_nothing(world, call, message):
    untouched = copy.deepcopy(world)
    with pytest.raises(InvalidError, match=message):
        call(world, world.named("balls"))
    world.step(5), untouched.step(5)
    assert np.array_equal(world.positions, untouched.positions)
    assert len(world.joints) == 0


def test_other_faults_have_their_own_exceptions(world, tmp_path):
    ball = world.named("balls")[0]
    world.remove(ball)
    assert not world.contains(ball)[0]
    with pytest.raises(rockfall.StaleHandleError):
        world.states(ball)
    with pytest.raises(rockfall.FileError, match="absent.json"):
        rockfall.load(tmp_path / "absent.json")
    with pytest.raises(rockfall.FileError):
        rockfall.World.resume(world.snapshot()[:100])
    with pytest.raises(InvalidError, match="no such card"):
        rockfall.World(backend="no such card")
    with pytest.raises(InvalidError, match=r"^bodies\[0\].shape.radius: "):
        rockfall.load({"bodies": [{"shape": {"type": "sphere", "radius": "big"}}]})
    with pytest.raises(ValueError, match="read-only"):
        world.positions[0] = 1


def test_edits_take_a_row_for_each_body(world):
    balls = world.named("balls")
    world.change_settings(gravity=[0, 0, 0])
    world.set(balls, mass=[2, 4, 8], position=[[0, 5, 0], [2, 5, 0], [4, 5, 0]])
    world.apply_impulse(balls, [0, 0, 8])
    world.apply_force(balls[:1], [120, 0, 0], at=[0, 5.5, 0])
    world.step()
    states = world.states(balls)
    assert np.allclose(states.velocities, [[1, 0, 4], [0, 0, 2], [0, 0, 1]], atol=1e-4)
    assert np.allclose(states.angular_velocities[0], [0, 0, -1 / 0.2], atol=1e-3)
    assert np.array_equal(world.properties().masses[1:], [2, 4, 8])
    world.set(balls[2], type="kinematic")
    world.move_to(balls[2], [4, 5.1, 0])
    world.step()
    assert np.allclose(world.positions[3], [4, 5.1, 0], atol=1e-6)
    assert list(world.properties().types) == ["static", "dynamic", "dynamic", "kinematic"]


def test_queries_and_contacts(world):
    world.add_force_sensors(world.named("floor"))
    world.run(1.5)
    balls = world.named("balls")
    hits = world.cast_rays([[0, 5, 0], [1, 5, 0], [2, 5, 0]], [0, -1, 0], [9, 9, 1])
    assert np.allclose(hits.distances, [4, 5, np.inf], atol=0.01)
    assert list(hits.bodies.indices) == [1, 0, -1]
    assert world.cast_rays([0, 5, 0], [0, -1, 0], 9, ignoring=balls[0]).bodies == world.named("floor")
    assert np.allclose(world.cast_shapes(shapes.box([1, 1, 1]), [2, 5, 0], [0, -1, 0], 9).distances, 3, atol=0.01)
    assert world.overlaps(shapes.sphere(0.2), [[4, 0.6, 0], [9, 9, 9]]) == [balls[2], balls[:0]]
    assert np.allclose(world.contacts(balls).normal_forces, 9.81 * np.array([1, 2, 3]), rtol=0.01)
    assert np.isclose(world.wall_impulses(world.named("floor")).linear[0, 1], -6 * 9.81 * 1.5, rtol=0.02)
    assert world.statistics().contacts == 3


def test_joints_are_made_driven_and_broken(world):
    balls, floor = world.named("balls"), world.named("floor")
    hinges = world.join(floor, balls, "hinge", anchor=world.states(balls).positions, axis=[0, 0, 1])
    world.change_joints(hinges[:2], motor={"position": 1, "stiffness": 100, "damping": 10})
    world.follow(hinges[2], hinges[0], ratio=-0.5)
    world.run(2)
    assert np.allclose(world.joint_states().positions, [1, 1, -0.5], atol=0.01)
    with pytest.raises(InvalidError, match="axis"):
        world.change_joints(hinges, axis=[1, 0, 0])
    world.change_joints(hinges[1], break_force=1, motor=None)
    world.step(3)
    events = world.take_events()
    assert (list(events.kinds), events.joints, events.b) == (["joint_broke"], hinges[1], balls[1])
    assert world.joints == hinges[[0, 2]]


def test_a_character_walks(world):
    walker = world.add(shapes.capsule(0.5, 0.3), position=[0, 0.85, 5], character={})
    world.walk(walker, [2, 0, 0])
    world.run(1)
    assert np.isclose(world.states(walker).velocities[0, 0], 2, atol=0.05)


def test_a_lost_body_warns_and_keeps_its_event(world):
    world.change_settings(dt=1)
    world.set(world.named("balls")[2], velocity=[0, 9e5, 0])
    with pytest.warns(rockfall.RockfallWarning):
        world.run(10)
    assert "left_range" in pickle.loads(pickle.dumps(world)).take_events().kinds


def test_copies_carry_on_bit_for_bit(scene_file, tmp_path):
    world = rockfall.load(scene_file, backend="cpu")
    puck = world.add(shapes.cylinder(0.1, 0.3), position=[3, 1, 0], material="ice", name="puck")
    world.step(10)
    world.save(tmp_path / "half.rockfall")
    checkpoint, (pickled, same_puck) = world.checkpoint(), pickle.loads(pickle.dumps((world, puck)))
    copies = [world, pickled, rockfall.World.resume(tmp_path / "half.rockfall", backend="cpu")]
    for own in copies:
        own.step(30)
    hashes = {own.state_hash for own in copies}
    world.restore(checkpoint)
    world.step(30)
    assert hashes == {world.state_hash}
    assert pickled.named("puck") == same_puck and pickled.contains(same_puck)[0]
    assert np.isclose(pickled.properties().frictions[2], 0.01)
    pickled.add(shapes.sphere(1), material="stone")


def test_a_step_lets_other_threads_run_and_stops_at_ctrl_c():
    world = rockfall.load("pile", bodies=300, backend="cpu", sleep=False)
    ticks = []

    def interrupt():
        for _ in range(100):
            time.sleep(0.002)
            ticks.append(time.monotonic())
        signal.raise_signal(signal.SIGINT)

    previous = signal.signal(signal.SIGINT, signal.default_int_handler)
    thread = threading.Thread(target=interrupt)
    with pytest.raises(KeyboardInterrupt):
        thread.start()
        world.step(10**12)
    thread.join()
    signal.signal(signal.SIGINT, previous)
    fresh = rockfall.load("pile", bodies=300, backend="cpu", sleep=False)
    fresh.step(world.step_count)
    assert len(ticks) == 100 and world.step_count > 0 and fresh.state_hash == world.state_hash


def test_a_progress_bar_counts_the_steps(world, capsys):
    world.step(7, progress=True)
    assert "7/7" in capsys.readouterr().err


@pytest.mark.on_demand
def test_the_stubs_match_the_native_module():
    stubtest = [sys.executable, "-m", "mypy.stubtest", "rockfall._native"]
    environment = {**os.environ, "MYPYPATH": "bindings/python", "PYTHONPATH": "bindings/python"}
    result = subprocess.run(
        [*stubtest, "--mypy-config-file", "pyproject.toml"], cwd=ROOT, env=environment, capture_output=True, text=True
    )
    assert result.returncode == 0, result.stdout


def test_a_refused_mass_or_sensor_changes_nothing(world):
    before, mixed = world.snapshot(), world.named("balls") + world.named("floor")
    with pytest.raises(InvalidError, match="plane"):
        world.set(mixed, position=[0, 5, 0], mass=3)
    with pytest.raises(InvalidError, match="static or kinematic"):
        world.add_force_sensors(mixed[::-1])
    assert world.snapshot() == before
    with pytest.raises(InvalidError, match="inertia"):
        world.set(world.named("balls"), mass=7, inertia=[[1, 1, 1], [1, 1, 1], [1, 1, -1]])
    assert list(world.properties().masses[1:]) == [1, 2, 3]


def test_an_impulse_on_many_bodies_is_checked_against_the_mass_of_each(world):
    balls = world.named("balls")
    world.set(balls, mass=[1e9, 1e9, 1e-3])
    before = world.snapshot()
    with pytest.raises(InvalidError, match=r"impulse.*\[2\]"):
        world.apply_impulse(balls, [2000, 0, 0])
    assert world.snapshot() == before
    world.apply_impulse(balls[:2], [0, 2e9, 0])
    assert world.states(balls).velocities[:2, 1] == pytest.approx(2)


def test_a_checkpoint_takes_back_a_scenes_actions_and_probes():
    bodies = [{"type": "static", "shape": shapes.plane()}, {"shape": shapes.sphere(0.5), "position": [0, 0.5, 0]}]
    kick = {"step": 20, "type": "set_velocity", "body": 1, "value": [0, 1, 0]}
    scene = {"bodies": bodies, "actions": [kick], "probes": [{"name": "scale", "type": "force", "wall": 0}]}
    world = rockfall.load(scene, backend="cpu")
    checkpoint, runs = world.checkpoint(), []
    for _ in range(2):
        world.step(30)
        runs.append((copy.deepcopy(world).state_hash, world.take_probe_rows()))
        world.restore(checkpoint)
    assert runs[0] == runs[1] and len(runs[0][1]) == 5
