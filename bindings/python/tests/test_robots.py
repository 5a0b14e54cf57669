import gymnasium
import numpy as np
import pytest
from conftest import ROOT
from gymnasium.vector import AutoresetMode
from gymnasium.wrappers import vector

import rockfall
from rockfall.envs import CartPoleEnv, QuadrupedEnv, RobotEnv

ARM = """<robot name="arm">
  <link name="base"/>
  <link name="arm"><inertial><origin xyz="0.5 0 0"/><mass value="2"/>
    <inertia ixx="0.01" iyy="0.5" izz="0.5" ixy="0" ixz="0" iyz="0"/></inertial></link>
  <joint name="shoulder" type="continuous"><parent link="base"/><child link="arm"/><axis xyz="0 0 1"/></joint>
</robot>"""


def arm():
    return rockfall.Model.from_text(ARM, format="urdf").placed(base="fixed")


def test_a_single_robot_follows_its_controls():
    model = rockfall.Model(ROOT / "examples/quadruped.xml").placed([0, 1, 0], base="fixed")
    world = rockfall.World(backend="cpu", gravity=[0, 0, 0])
    robot = world.add_model(model)
    robot.set_controls([0, -1, 2] * 4)
    world.run(1)
    assert np.isclose(world.joint_states(robot.joint("rear_left_knee")).positions[0], 2, atol=0.01)
    assert np.allclose(robot.link_states().positions[model.link_names.index("torso")], [0, 1.32, 0], atol=1e-4)
    with pytest.raises(rockfall.InvalidError, match="torso"):
        robot.body("torzo")


def test_a_batch_is_driven_read_and_reset_by_rows():
    world = rockfall.World(backend="cpu")
    batch = world.add_batch(arm(), 3, scenery=[{"shape": rockfall.shapes.sphere(0.1), "position": [5, 0, 0]}])
    batch.set_torques([[1], [2], [3]])
    world.run(0.5)
    assert np.allclose(batch.observe().joint_velocities[:, 0], [0.5, 1, 1.5], rtol=0.01)
    with pytest.raises(rockfall.InvalidError, match=r"torques\[1\]\[0\]"):
        batch.set_torques([[0], [np.nan], [0]])
    with pytest.raises(rockfall.InvalidError, match="mask: must have booleans"):
        batch.reset([0, 2])
    batch.reset([False, True, False], joint_positions=0.25)
    world.run(0.5)
    assert np.allclose(batch.observe().joint_velocities[:, 0], [1, 1, 3], rtol=0.01)
    heights = world.states(batch.scenery).positions[:, 1]
    assert np.allclose(heights, [-4.9, -1.23, -4.9], atol=0.05)


def episodes(envs, seed, steps=40):
    seen = [envs.reset(seed=seed)[0]]
    seen += [envs.step(np.ones(envs.action_space.shape))[0] for _ in range(steps)]
    return np.array(seen)


def test_each_environment_follows_its_own_seed_through_autoresets():
    three, one = CartPoleEnv(3, backend="cpu"), CartPoleEnv(1, backend="cpu")
    first = episodes(three, 7)
    assert np.array_equal(first, episodes(three, 7))
    assert np.array_equal(first[:, 2], episodes(one, 9)[:, 0])
    assert np.array_equal(first[:, ::-1], episodes(three, [9, 8, 7]))
    assert not np.array_equal(first, episodes(three, None))


def test_the_cart_pole_moves_as_gymnasiums_does():
    ours, theirs = CartPoleEnv(1, backend="cpu"), gymnasium.make("CartPole-v1").unwrapped
    theirs.reset(seed=0)
    theirs.state, theirs.tau = ours.reset(seed=0)[0][0, [0, 2, 1, 3]].astype(float), 0.001
    for action in [1, 1, 0, 0, 0, 1, 1, 0]:
        seen = ours.step([[2 * action - 1]])[0][0, [0, 2, 1, 3]]
        expected = [theirs.step(action)[0] for _ in range(20)][-1]
    assert np.allclose(seen, expected, atol=0.005)


@pytest.mark.parametrize("mode", AutoresetMode)
def test_autoreset_follows_gymnasiums_rules(mode):
    envs, actions = CartPoleEnv(2, backend="cpu", autoreset_mode=mode, max_episode_steps=14), np.array([[1], [0]])
    with pytest.raises(gymnasium.error.ResetNeeded):
        envs.step(actions)
    envs.reset(seed=0)
    while not (outcome := envs.step(actions))[2].any():
        pass
    seen, rewards, terminated, truncated, infos = outcome
    assert (list(rewards), list(terminated), list(truncated)) == ([1, 1], [True, False], [False, False])
    if mode == AutoresetMode.SAME_STEP:
        assert list(infos["_final_obs"]) == [True, False] and abs(infos["final_obs"][0][1]) > 0.2
    else:
        assert abs(seen[0, 1]) > 0.2
    if mode == AutoresetMode.NEXT_STEP:
        seen, rewards, terminated, _, _ = envs.step(actions)
        assert (list(rewards), list(terminated)) == ([0, 1], [False, False])
    if mode == AutoresetMode.DISABLED:
        with pytest.raises(gymnasium.error.ResetNeeded):
            envs.step(actions)
        other, (seen, _) = seen[1], envs.reset(options={"reset_mask": terminated})
        assert np.array_equal(seen[1], other)
    assert np.abs(seen[0]).max() <= 0.05
    while not (truncated := envs.step(0 * actions)[3]).any():
        pass
    assert list(truncated) == [False, True]


def test_the_vector_wrappers_work():
    envs = gymnasium.make_vec("rockfall/CartPole-v0", num_envs=4, backend="cpu")
    counted = vector.RecordEpisodeStatistics(vector.ClipAction(envs))
    envs = vector.DictInfoToList(vector.NormalizeReward(vector.NormalizeObservation(counted)))
    envs.reset(seed=0)
    for _ in range(30):
        seen = envs.step(np.full((4, 1), 5, np.float32))[0]
    assert seen in envs.observation_space
    assert len(counted.return_queue) >= 8 and list(counted.return_queue) == list(counted.length_queue)
    envs.close()


def test_the_quadruped_stands_with_no_action_and_is_drawn():
    envs = QuadrupedEnv(2, backend="cpu", render_mode="rgb_array")
    envs.reset(seed=0)
    for _ in range(60):
        seen, rewards, terminated, _, _ = envs.step([[0] * 12, [0, 0, 1] * 2 + [0, 0, -1] * 2])
        assert seen in envs.observation_space and not terminated[0]
    assert np.allclose(seen[0, :4], [0.3, 0, 0, 1], atol=0.015) and 0.1 < rewards[0] < np.exp(-2) + 0.01
    standing, crouched = envs.render()
    assert standing.shape == (360, 480, 3) and not np.array_equal(standing, crouched)


def test_any_model_is_an_environment_and_a_lost_robot_is_truncated():
    assert RobotEnv(arm(), 2, backend="cpu").single_action_space.shape == (1,)
    falling = rockfall.Model.from_text(
        ARM.replace(
            '<link name="base"/>', ARM[ARM.index('<link name="arm">') : ARM.index("<joint")].replace('"arm"', '"base"')
        ),
        format="urdf",
    )
    envs = RobotEnv(falling.placed(base="floating"), 2, backend="cpu", bounds={"low": [-2] * 3, "high": [2] * 3})
    envs.reset(seed=0)
    truncations = [envs.step(np.zeros((2, 1)))[3].all() for _ in range(90)]
    assert sum(truncations) == 2


def test_hooks_are_checked_and_rows_may_start_differently():
    class Spinning(RobotEnv):
        def start(self, random):
            return {"joint_velocities": 2} if random.random() < 0.5 else {}

        def reward(self, state, actions):
            return state.joint_positions

    envs = Spinning(arm(), 8, backend="cpu")
    assert set(envs.reset(seed=0)[0][:, 1]) == {0, 2}
    with pytest.raises(rockfall.InvalidError, match="reward: must have the shape"):
        envs.step(np.zeros((8, 1)))
