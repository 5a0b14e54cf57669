from pathlib import Path

import pytest

import rockfall
from rockfall import shapes

ROOT = Path(__file__).parents[3]
TETRAHEDRON = "v 0 0 0\nv 1 0 0\nv 0 1 0\nv 0 0 1\nf 1 3 2\nf 1 2 4\nf 1 4 3\nf 2 3 4\n"


@pytest.fixture
def world():
    """A floor, and three balls of 1 m above it."""
    world = rockfall.World(backend="cpu")
    world.add(shapes.plane(), type="static", name="floor")
    world.add(shapes.sphere(0.5), position=[[0, 1, 0], [2, 2, 0], [4, 3, 0]], mass=[1, 2, 3], name="balls")
    return world


@pytest.fixture
def scene_file(tmp_path):
    """A scene as people save one, with a mesh beside it."""
    (tmp_path / "rock.obj").write_text(TETRAHEDRON)
    path = tmp_path / "scène.json"
    text = """{"version": 1, // Comments and trailing commas are allowed.
      "materials": {"stone": {"density": 2000}, "ice": {"friction": 0.01}},
      "material_pairs": [{"between": ["stone", "ice"], "restitution": 0.1}],
      "bodies": [{"type": "static", "shape": {"type": "plane"}},
        {"name": "rock", "shape": {"type": "mesh", "file": "rock.obj"}, "material": "stone", "velocity": [3, 0, 0]},
      ]}"""
    path.write_text(text, encoding="utf-16")
    return path
