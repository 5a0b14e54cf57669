import os
import re
import subprocess
import sys

import numpy as np
import pytest
from conftest import ROOT

import rockfall
from rockfall import shapes


def is_red(picture):
    red, green, blue = picture.astype(int).transpose(2, 0, 1)
    return (red > 2 * green) & (red > 2 * blue) & (red > 60)


def test_a_camera_stays_put_and_sees_bodies_move_come_and_go(world):
    red = world.add(shapes.sphere(0.5), position=[2, 4, 2], color="#ff0000")
    before, camera = world.state_hash, rockfall.Camera((160, 120))
    high = camera.render(world)
    assert (high.shape, high.dtype, world.state_hash) == ((120, 160, 3), np.uint8, before)
    world.run(2)
    low = camera.render(world)
    assert np.nonzero(is_red(low))[0].mean() > np.nonzero(is_red(high))[0].mean() + 20
    world.remove(red)
    assert not is_red(camera.render(world)).any()
    world.add(shapes.box([0.5] * 3), position=[2, 1, 2], color="#ff0000")
    assert is_red(camera.render(world)).any()


def test_a_notebook_gets_a_png(world):
    assert world._repr_png_().startswith(b"\x89PNG")
    with pytest.raises(rockfall.InvalidError, match="size"):
        world.render(size=(0, 10))


def test_the_files_are_those_of_the_command(tmp_path):
    world, ours, theirs = rockfall.load("small", bodies=10, backend="cpu"), tmp_path / "ours", tmp_path / "theirs"
    ours.mkdir(), theirs.mkdir()
    series = rockfall.VtkSeries(world, ours / "run.pvd")
    with rockfall.GltfAnimation(world, ours / "run.glb") as animation:
        for steps in (0, 2, 2):
            world.step(steps)
            series.add_frame(), animation.add_frame()
    options = "run small --bodies 10 --backend cpu --steps 4 --every 2 --vtk run.pvd --gltf run.glb".split()
    subprocess.run([os.environ["ROCKFALL_COMMAND"], *options], cwd=theirs, check=True, capture_output=True)
    # Serial numbers count the bodies of the whole process.
    files = [
        {own.relative_to(top): re.sub(rb'"serial".*', b"", own.read_bytes()) for own in top.rglob("*.*")}
        for top in (ours, theirs)
    ]
    assert len(files[0]) > 4 and files[0] == files[1]
    with pytest.raises(rockfall.InvalidError, match="closed"):
        animation.add_frame()


VIEWING = """
import rockfall
from Xlib import display, protocol

def close_the_window():
    server = display.Display()
    kind, request = map(server.intern_atom, ["WM_PROTOCOLS", "WM_DELETE_WINDOW"])
    [window] = [own for own in server.screen().root.query_tree().children if "Rockfall" in (own.get_wm_name() or "")]
    window.send_event(protocol.event.ClientMessage(window=window, client_type=kind, data=(32, [request, 0, 0, 0, 0])))
    server.sync()

world = rockfall.World(backend="cpu")
ball = world.add(rockfall.shapes.sphere(0.5), name="ball")
for _ in range(2):
    heights = []
    def before_step(copy):
        heights.append(copy.states(copy.named("ball")).positions[0, 1])
        copy.set(ball, velocity=[0, 6, 0])
        if len(heights) == 5:
            close_the_window()
    world.view(before_step)
    assert heights[4] > 0.3 and world.step_count == 0, heights
"""


@pytest.mark.skipif(sys.platform != "linux", reason="the virtual display is Linux's")
def test_the_viewer_opens_twice_and_calls_back():
    display = ["Xvfb", "-displayfd", "1", "-noreset", "-nolisten", "tcp", "-screen", "0", "640x480x24"]
    with subprocess.Popen(display, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as server:
        try:
            environment = {**os.environ, "DISPLAY": f":{server.stdout.readline().strip()}"}
            environment.pop("WAYLAND_DISPLAY", None)
            subprocess.run(
                [sys.executable, "-c", VIEWING], cwd=ROOT / "bindings/python", env=environment, check=True, timeout=120
            )
        finally:
            server.kill()
