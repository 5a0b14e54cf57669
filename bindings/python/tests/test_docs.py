import json
import os
import re
import subprocess
import sys

import pytest
from conftest import ROOT


def examples_in(page):
    found = re.findall(r"^```python\n(.*?)^```", (ROOT / page).read_text(encoding="utf-8"), re.M | re.S)
    assert found
    return "\n".join(found)


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_examples_run(page, tmp_path, monkeypatch):
    (tmp_path / "examples").symlink_to(ROOT / "examples")
    monkeypatch.chdir(tmp_path)
    exec(compile(examples_in(page), page, "exec"), {})


def output_of(*command, **options):
    return subprocess.run(command, check=True, stdout=subprocess.PIPE, text=True, **options).stdout


@pytest.mark.on_demand
@pytest.mark.parametrize(("example", "ending"), [("train_cart_pole", "balanced"), ("angle_of_repose", "a friction of")])
def test_the_example_programs_reach_their_goals(example, ending, tmp_path):
    folder = ROOT / "bindings/python"
    environment = {**os.environ, "PYTHONPATH": str(folder)}
    printed = output_of(
        sys.executable, folder / f"examples/{example}.py", "--backend", "cpu", cwd=tmp_path, env=environment
    )
    assert printed.splitlines()[-1].startswith(ending)


@pytest.mark.on_demand
def test_the_package_installs_from_git_and_from_a_wheel(tmp_path):
    """It builds the last commit, and not the working tree."""
    environment = {**os.environ, "CARGO_TARGET_DIR": str(ROOT / "target"), "PYTHONPATH": ""}
    url, options = f"git+{ROOT.as_uri()}", {"cwd": tmp_path, "env": environment}
    expected = json.loads(
        output_of(os.environ["ROCKFALL_COMMAND"], *"run pile --bodies 500 --steps 120 --json".split())
    )
    output_of(sys.executable, "-m", "pip", "wheel", "--no-deps", url, **options)
    [wheel] = tmp_path.glob("rockfall-*-abi3-*.whl")
    for name, source in [("from_wheel", wheel), ("from_git", url)]:
        output_of(sys.executable, "-m", "venv", name, **options)
        output_of(tmp_path / name / "bin/pip", "install", source, **options)
        printed = output_of(tmp_path / name / "bin/python", "-c", examples_in("README.md"), **options)
        assert printed.split()[-1] == expected["state_hash"]
