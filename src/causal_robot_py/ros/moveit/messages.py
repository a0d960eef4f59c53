"""What MoveIt is sent. All of it is a diff, so the rest of the robot's scene stays as it is."""

from collections.abc import Mapping

from moveit_msgs import msg
from sensor_msgs.msg import JointState
from shape_msgs.msg import SolidPrimitive

from causal_robot_py.core.pose import Pose
from causal_robot_py.core.trajectory import Joints
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.motion.surroundings import Box, Surroundings
from causal_robot_py.ros.convert import floats, header_msg, pose_msg

PREFIX = "causal_robot_"
"""Marks our objects. MoveIt would take a slash to begin the name of a subframe."""
_HELD = f"{PREFIX}held"
_GOAL_TOLERANCE = 1e-4


def our_names(scene: msg.PlanningScene) -> tuple[set[str], set[str]]:
    """Of our objects in the world, and of those attached to the robot."""
    world = [body.id for body in scene.world.collision_objects]
    attached = [body.object.id for body in scene.robot_state.attached_collision_objects]
    return (
        {name for name in world if name.startswith(PREFIX)},
        {name for name in attached if name.startswith(PREFIX)},
    )


def names_for(surroundings: Surroundings) -> tuple[set[str], set[str]]:
    """What `our_names` gives once the surroundings are in the scene."""
    world = {PREFIX + box.name for box in surroundings.obstacles}
    return world, {_HELD} if surroundings.held else set()


def scene_diff(
    scene: msg.PlanningScene, surroundings: Surroundings, robot: RobotProfile, hand_links: list[str]
) -> msg.PlanningScene:
    """Replace all of our objects. It has no collision matrix, which would replace the robot's."""
    (world, attached), (wanted, held) = our_names(scene), names_for(surroundings)
    diff = msg.PlanningScene(is_diff=True, robot_state=msg.RobotState(is_diff=True))
    attachments = [msg.AttachedCollisionObject(object=_removal(name)) for name in attached - held]
    if surroundings.held:
        hand = robot.gripper.frame
        block = _box(_HELD, surroundings.held, hand)
        attachments.append(
            msg.AttachedCollisionObject(link_name=hand, object=block, touch_links=hand_links)
        )
    diff.robot_state.attached_collision_objects = attachments
    diff.world.collision_objects = [
        # Detaching an object drops it into the world.
        *map(_removal, (world | attached) - wanted - held),
        *(_box(PREFIX + box.name, box, robot.frame) for box in surroundings.obstacles),
    ]
    return diff


def state_msg(joints: Joints) -> msg.RobotState:
    """A state that is no diff would lose the held block."""
    positions = JointState(name=list(joints), position=floats(joints.values()))
    return msg.RobotState(joint_state=positions, is_diff=True)


def plan_request(
    group: str,
    start: Joints,
    goal: Joints,
    bounds: Mapping[str, tuple[float, float]],
    seconds: float,
) -> msg.MotionPlanRequest:
    """To a goal in joint space, which has no frame to mistake, by a path within `bounds`."""
    ends = {j: (goal[j] - _GOAL_TOLERANCE, goal[j] + _GOAL_TOLERANCE) for j in bounds}
    return msg.MotionPlanRequest(
        group_name=group,
        start_state=state_msg(start),
        goal_constraints=[_within(ends)],
        path_constraints=_within(bounds),
        num_planning_attempts=1,
        allowed_planning_time=seconds,
        max_velocity_scaling_factor=1.0,
        max_acceleration_scaling_factor=1.0,
    )


def _within(bounds: Mapping[str, tuple[float, float]]) -> msg.Constraints:
    return msg.Constraints(
        joint_constraints=[
            msg.JointConstraint(
                joint_name=joint,
                position=float(low + high) / 2,
                tolerance_above=float(high - low) / 2,
                tolerance_below=float(high - low) / 2,
                weight=1.0,
            )
            for joint, (low, high) in bounds.items()
        ]
    )


def _box(name: str, box: Box, frame: str) -> msg.CollisionObject:
    return msg.CollisionObject(
        id=name,
        header=header_msg(0.0, frame),
        operation=msg.CollisionObject.ADD,
        pose=pose_msg(box.pose),
        primitives=[SolidPrimitive(type=SolidPrimitive.BOX, dimensions=floats(box.size))],
        primitive_poses=[pose_msg(Pose(position=(0, 0, 0)))],
    )


def _removal(name: str) -> msg.CollisionObject:
    return msg.CollisionObject(id=name, operation=msg.CollisionObject.REMOVE)
