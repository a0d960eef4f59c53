"""A robot's URDF, loaded into a PyBullet client."""

import tempfile
from collections import defaultdict
from typing import Any

import pybullet

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.urdf import Urdf


class RobotBody:
    """Joints and links by name. PyBullet gives a joint and its child link one index."""

    def __init__(self, client: Any, robot: RobotProfile) -> None:
        self._client = client
        self.urdf = Urdf(robot)
        with tempfile.NamedTemporaryFile("w", encoding="utf-8", suffix=".urdf") as file:
            print(self.urdf.text, file=file, flush=True)
            self.id: int = client.loadURDF(
                file.name, useFixedBase=True, flags=pybullet.URDF_USE_INERTIA_FROM_FILE
            )
        details = [client.getJointInfo(self.id, i) for i in range(client.getNumJoints(self.id))]
        moving = [joint for joint in details if joint[2] != pybullet.JOINT_FIXED]
        self.links: dict[str, int] = {joint[12].decode(): joint[0] for joint in details}
        self.joints: dict[str, int] = {joint[1].decode(): joint[0] for joint in moving}
        self.efforts: Joints = {joint[1].decode(): joint[10] for joint in moving}
        names = {-1: robot.frame, **{index: name for name, index in self.links.items()}}
        self.parents: dict[str, str] = {names[joint[0]]: names[joint[16]] for joint in details}
        self.moving_links = {names[joint[0]] for joint in moving}

    def teleport(self, joints: Joints, velocities: Joints | None = None) -> None:
        """Put joints somewhere without physics; their mimics follow."""
        speeds = defaultdict(float, velocities or {})
        for name, mimic in self.urdf.mimics.items():
            speeds[name] = mimic.multiplier * speeds[mimic.leader]
        for name, position in self.urdf.with_mimics(joints).items():
            self._client.resetJointState(self.id, self.joints[name], position, speeds[name])

    def can_reach(self, goal: Joints, seconds: float) -> bool:
        """Whether the joints' ranges and speeds let them get there in that time."""
        positions, _ = self.state()
        return all(
            limits.hard[0] <= goal[name] <= limits.hard[1]
            and abs(goal[name] - positions[name]) <= limits.speed * seconds
            for name, limits in self.urdf.limits.items()
            if name in goal
        )

    def state(self) -> tuple[Joints, Joints]:
        """Each joint's position and velocity."""
        states = self._client.getJointStates(self.id, list(self.joints.values()))
        by_name = dict(zip(self.joints, states, strict=True))
        return {n: s[0] for n, s in by_name.items()}, {n: s[1] for n, s in by_name.items()}

    def link_pose(self, link: str) -> Pose:
        """A link's frame in the world."""
        position, orientation = self._frame(link)
        return Pose(position=position, orientation=orientation)

    def pose_in_parent(self, link: str) -> Pose:
        """A link's frame in its parent's."""
        to_parent = self._client.invertTransform(*self._frame(self.parents[link]))
        position, orientation = self._client.multiplyTransforms(*to_parent, *self._frame(link))
        return Pose(position=position, orientation=orientation)

    def _frame(self, link: str) -> Any:
        if link not in self.links:
            return self._client.getBasePositionAndOrientation(self.id)
        return self._client.getLinkState(self.id, self.links[link], computeForwardKinematics=1)[4:6]
