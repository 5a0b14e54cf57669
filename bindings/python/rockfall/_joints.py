"""The methods of a `World` that make, change, read and remove joints."""

from typing import Any

import numpy as np

from ._arguments import as_json, count_of, number, rows
from ._core import Core
from ._handles import Bodies, Joints, rows_of
from ._records import JointStates


class JointMethods(Core):
    def join(self, a: Bodies, b: Bodies, type: str, **keys: object) -> Joints:
        """Joins each body of `a` to the same one of `b`. Either may be one body, for all of the other.

        The type is `ball`, `hinge`, `slider`, `fixed`, `distance` or `filter`. The keys are those of a joint in a scene
        file, such as `anchor`, `axis`, `limits` and `motor`. `anchor`, `anchor_b` and `axis` may have a row for each.
        """
        given: dict[str, Any] = {**keys, "type": type}
        counts = len(rows_of(Bodies, "a", a)), len(rows_of(Bodies, "b", b))
        count = counts[1] if counts[0] == 1 else counts[0]
        varying = [key for key in ("anchor", "anchor_b", "axis") if key in given and count_of((given[key], 1))]
        columns = {key: np.broadcast_to(rows(key, given[key], count, 3), (count, 3)).tolist() for key in varying}
        texts = [as_json(given | {key: own[row] for key, own in columns.items()}) for row in range(count)]
        return Joints(self._native.join(rows_of(Bodies, "a", a, count), rows_of(Bodies, "b", b, count), texts))

    def change_joints(self, joints: Joints, **keys: object) -> None:
        """Replaces some keys of joints, as in `motor={"position": 1, "stiffness": 50}`. `None` removes a key.

        A joint keeps its type, its anchors and its axis.
        """
        changes = ", ".join(f"{as_json(key)}: {as_json(value, key)}" for key, value in keys.items())
        self._native.change_joints(rows_of(Joints, "joints", joints), f"{{{changes}}}")

    def follow(self, joint: Joints, driver: Joints | None, *, ratio: float = 1.0, offset: float = 0.0) -> None:
        """Gears one hinge or slider to another, at `ratio` times its position plus `offset`. `None` frees it again."""
        of_driver = None if driver is None else rows_of(Joints, "driver", driver, 1)
        self._native.follow(
            rows_of(Joints, "joint", joint, 1), of_driver, number("ratio", ratio), number("offset", offset)
        )

    def remove_joints(self, joints: Joints) -> None:
        """Removes joints, and wakes their bodies."""
        self._native.remove_joints(rows_of(Joints, "joints", joints))

    @property
    def joints(self) -> Joints:
        """All the joints. Until one is removed, they are in the scene's order."""
        return Joints(self._native.joints())

    def joint_states(self, joints: Joints | None = None) -> JointStates:
        """Reads these joints, or all of them, with one readback."""
        chosen = rows_of(Joints, "joints", self.joints if joints is None else joints)
        return JointStates(**self._native.joint_states(chosen))
