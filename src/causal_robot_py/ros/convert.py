"""Between messages and the library's data.

Every number goes through `float` here: rclpy sends an int or a NumPy scalar in a float field
as garbage.
"""

import json
from array import array
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
from builtin_interfaces.msg import Duration, Time
from geometry_msgs import msg as geometry
from std_msgs.msg import Header
from trajectory_msgs.msg import JointTrajectory, JointTrajectoryPoint

from causal_robot import msg
from causal_robot.action import Explain, SelectPlacement
from causal_robot_py.core.decision import Decision, PlacementRequest, Policy, checked_policy
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.explanation import Explanation, Question
from causal_robot_py.core.noise import Noise
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.core.trajectory import Trajectory

_DECISION_FIELDS = (
    "scene_id",
    "block",
    "tower",
    "policy",
    "p_stable",
    "standard_error",
    "accepted",
    "look_again",
)
_MAX_POINTS = 100
_BLOCK_FIELDS = ("id", "mass", "resting", "top_visible", "remembered")


def floats(values: Iterable[float]) -> "array[float]":
    """For a `float64[]` field."""
    return array("d", values)


def seconds(time: Time | Duration) -> float:
    """A stamp or a duration as a number."""
    return float(time.sec + time.nanosec / 1e9)


def time_msg(time: float, kind: type[Time | Duration] = Time) -> Time | Duration:
    """The inverse of `seconds`."""
    whole, nanoseconds = divmod(round(time * 1e9), 10**9)
    return kind(sec=whole, nanosec=nanoseconds)


def header_msg(stamp: float, frame: str = "") -> Header:
    """A header."""
    return Header(stamp=time_msg(stamp), frame_id=frame)


def optional_xy(values: Iterable[float], name: str) -> Vector2 | None:
    """A goal's field that is empty, or holds x and y."""
    pair = tuple(values)
    if len(pair) == 2 and np.isfinite(pair).all():
        return pair[0], pair[1]
    if pair:
        raise InputError(f"{name} must be empty or two finite numbers, not {list(pair)}")
    return None


def to_points(values: Sequence[float]) -> list[Vector2]:
    """A goal's field that holds x and y in turn."""
    if len(values) % 2 or len(values) > 2 * _MAX_POINTS or not np.isfinite(values).all():
        raise InputError(f"a list of points takes up to {_MAX_POINTS} pairs of finite numbers")
    return list(zip(values[::2], values[1::2], strict=True))


def optional_id(value: int) -> int | None:
    """A goal's block id, where a negative one asks for the default."""
    return None if value < 0 else value


def to_policy(name: str) -> Policy | None:
    """A goal's policy, where an empty one asks for the default."""
    return checked_policy(name) if name else None


def quantities_msg(values: Mapping[str, float]) -> list[msg.Quantity]:
    """Named numbers."""
    return [msg.Quantity(name=name, value=float(value)) for name, value in values.items()]


def to_quantities(messages: Iterable[msg.Quantity]) -> dict[str, float]:
    """The inverse of `quantities_msg`."""
    return {message.name: message.value for message in messages}


def _axes(values: Iterable[float]) -> dict[str, float]:
    return dict(zip("xyzw", map(float, values), strict=False))


def pose_msg(pose: Pose) -> geometry.Pose:
    """A pose."""
    return geometry.Pose(
        position=geometry.Point(**_axes(pose.position)),
        orientation=geometry.Quaternion(**_axes(pose.orientation)),
    )


def transform_msg(pose: Pose, parent: str, child: str, stamp: float) -> geometry.TransformStamped:
    """The pose of `child` in `parent`, for tf."""
    transform = geometry.Transform(
        translation=geometry.Vector3(**_axes(pose.position)),
        rotation=geometry.Quaternion(**_axes(pose.orientation)),
    )
    return geometry.TransformStamped(
        header=header_msg(stamp, parent), child_frame_id=child, transform=transform
    )


def to_pose(message: geometry.Pose | geometry.Transform) -> Pose:
    """The inverse of `pose_msg`, which also takes a transform."""
    if isinstance(message, geometry.Pose):
        p, q = message.position, message.orientation
    else:
        p, q = message.translation, message.rotation
    return Pose(position=(p.x, p.y, p.z), orientation=(q.x, q.y, q.z, q.w))


def scene_msg(scene: Scene) -> msg.Scene:
    """A scene."""
    blocks = [
        msg.Block(
            pose=geometry.PoseWithCovariance(
                pose=pose_msg(block.pose), covariance=np.array(block.covariance, np.float64)
            ),
            size=geometry.Vector3(**_axes(block.size)),
            **{name: getattr(block, name) for name in _BLOCK_FIELDS},
        )
        for block in scene.blocks
    ]
    header = header_msg(scene.stamp, scene.frame)
    return msg.Scene(header=header, id=scene.id, table_height=scene.table_height, blocks=blocks)


def to_scene(message: msg.Scene) -> Scene:
    """The inverse of `scene_msg`."""
    blocks = tuple(
        Block(
            pose=to_pose(block.pose.pose),
            size=(block.size.x, block.size.y, block.size.z),
            covariance=block.pose.covariance.tolist(),
            **{name: getattr(block, name) for name in _BLOCK_FIELDS},
        )
        for block in message.blocks
    )
    return Scene(
        blocks=blocks,
        table_height=message.table_height,
        id=message.id,
        stamp=seconds(message.header.stamp),
        frame=message.header.frame_id,
    )


def decision_msg(decision: Decision) -> msg.Decision:
    """A decision."""
    return msg.Decision(
        pose=pose_msg(decision.pose),
        candidate_x=floats(candidate.position[0] for candidate in decision.candidates),
        candidate_y=floats(candidate.position[1] for candidate in decision.candidates),
        candidate_p_stable=floats(candidate.p_stable for candidate in decision.candidates),
        method=decision.model_dump_json(exclude={"pose", "candidates", *_DECISION_FIELDS}),
        **{name: getattr(decision, name) for name in _DECISION_FIELDS},
    )


def to_decision(message: msg.Decision) -> Decision:
    """The inverse of `decision_msg`."""
    columns = (message.candidate_x, message.candidate_y, message.candidate_p_stable)
    candidates = [{"position": (x, y), "p_stable": p} for x, y, p in zip(*columns, strict=True)]
    fields = {name: getattr(message, name) for name in _DECISION_FIELDS}
    return Decision.model_validate(
        json.loads(message.method)
        | fields
        | {"pose": to_pose(message.pose), "candidates": candidates}
    )


def select_goal(request: PlacementRequest) -> SelectPlacement.Goal:
    """A request for a decision. The rule is always the server's own."""
    return SelectPlacement.Goal(
        scene=scene_msg(request.scene),
        block=request.block,
        base=-1 if request.base is None else request.base,
        policy=request.policy or "",
        position=floats(request.position or ()),
        unreachable=floats(value for xy in request.unreachable for value in xy),
        seed=request.seed,
        noise=request.noise.model_dump_json() if request.noise else "",
        remaining=request.remaining,
        earlier=[scene_msg(scene) for scene in request.earlier],
        looks=request.looks,
    )


def to_request(goal: SelectPlacement.Goal) -> PlacementRequest:
    """The inverse of `select_goal`."""
    return PlacementRequest(
        scene=to_scene(goal.scene),
        block=goal.block,
        base=optional_id(goal.base),
        policy=to_policy(goal.policy),
        position=optional_xy(goal.position, "position"),
        unreachable=tuple(to_points(goal.unreachable)),
        seed=goal.seed,
        noise=Noise.model_validate_json(goal.noise) if goal.noise else None,
        remaining=tuple(goal.remaining),
        earlier=tuple(map(to_scene, goal.earlier)),
        looks=goal.looks,
    )


def explain_goal(question: Question, episode: str) -> Explain.Goal:
    """A question."""
    return Explain.Goal(
        episode=episode,
        question=question.kind,
        step=question.step or 0,
        alternative=floats(question.alternative or ()),
        seed=question.seed,
    )


def to_question(goal: Explain.Goal) -> Question:
    """The inverse of `explain_goal`."""
    alternative = optional_xy(goal.alternative, "alternative")
    return Question(
        kind=goal.question, step=goal.step or None, alternative=alternative, seed=goal.seed
    )


def explain_result(explanation: Explanation, episode: str) -> Explain.Result:
    """An answer."""
    return Explain.Result(
        episode=episode,
        outcome=explanation.outcome,
        text=explanation.text,
        responsibility=quantities_msg(explanation.responsibility),
        figures=quantities_msg(explanation.figures),
    )


def to_explanation(result: Explain.Result) -> Explanation:
    """The inverse of `explain_result`."""
    return Explanation(
        outcome=result.outcome,
        text=result.text,
        responsibility=to_quantities(result.responsibility),
        figures=to_quantities(result.figures),
    )


def trajectory_msg(trajectory: Trajectory, start: float) -> JointTrajectory:
    """A trajectory that begins at the stamp `start`; 0 means on arrival."""
    points = [
        JointTrajectoryPoint(
            positions=floats(positions),
            velocities=floats(velocities),
            time_from_start=time_msg(time, Duration),
        )
        for time, positions, velocities in zip(
            trajectory.times, trajectory.positions, trajectory.velocities, strict=True
        )
    ]
    return JointTrajectory(header=header_msg(start), joint_names=trajectory.joints, points=points)


def to_trajectory(message: JointTrajectory) -> Trajectory:
    """The inverse of `trajectory_msg`. A point without velocities is passed at rest."""
    count, points = len(message.joint_names), message.points
    if any(len(p.positions) != count or len(p.velocities) not in (0, count) for p in points):
        raise InputError("each point of a trajectory needs one position for each joint")
    return Trajectory(
        tuple(message.joint_names),
        np.array([seconds(point.time_from_start) for point in points]),
        np.array([point.positions for point in points]),
        np.array([point.velocities or [0.0] * count for point in points]),
    )
