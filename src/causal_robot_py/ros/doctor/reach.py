"""Checks that the arm can be planned for, and reaches the table and the cubes."""

from collections.abc import Iterator

from causal_robot.action import LatchScene
from causal_robot_py.core.errors import CausalRobotError, ErrorCode
from causal_robot_py.core.pose import Pose
from causal_robot_py.core.scene import Block, Scene
from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.files.settings import Settings
from causal_robot_py.ros.client import Client
from causal_robot_py.ros.convert import to_scene
from causal_robot_py.ros.doctor.finding import Finding, failed, passed


def check_planner(client: Client, settings: Settings, robot: RobotProfile) -> Iterator[Finding]:
    """Plan for an imagined cube at the table's focus: first whether that works, then its reach."""
    table, side, planner = settings.table, settings.blocks.size, settings.motion.planner
    pose = Pose.upright(*table.focus, table.height + side / 2)
    cube = Block(id=0, pose=pose, size=(side, side, side))
    scene = Scene(blocks=(cube,), table_height=table.height, frame=robot.frame)
    try:
        in_reach = client.can_place(scene, cube.id, pose)
    except CausalRobotError as error:
        fix = "Fix the faults above; or start the robot's MoveIt, or set motion.planner."
        yield failed("planner", f"{planner}: {error}", fix)
        return
    yield passed("planner", planner)
    where = f"table.focus {table.focus} at a height of {table.height} m"
    if in_reach:
        yield passed("table", f"{where} is in reach")
    else:
        fix = "Move the robot, and correct the table's settings and motion.workspace_max."
        yield failed("table", f"{where} is out of reach", fix)


def check_cubes(client: Client, settings: Settings) -> Finding:
    """Whether two or more cubes are in sight, rest on the table and can be picked up."""
    try:
        scene = to_scene(client.latch.call(LatchScene.Goal()).scene)
    except CausalRobotError as error:
        moving = error.code == ErrorCode.SCENE_MOVING
        return failed("cubes", str(error), "Keep still." if moving else "Fix the camera first.")
    if len(scene.blocks) < 2:
        fix = (
            f"Add --look to aim the head, and check that they are of {settings.blocks.dictionary}."
        )
        return failed("cubes", f"{len(scene.blocks)} in sight, and a tower takes 2", fix)
    if astray := [block for block in scene.blocks if not block.resting]:
        lowest = min(block.bottom for block in astray)
        detail = f"not resting: {_ids(astray)}; the lowest has its bottom at {lowest:.3f} m"
        return failed("cubes", detail, "Check table.height, blocks.size and blocks.marker_size.")
    uncovered = [block for block in scene.blocks if block.top_visible]
    if far := [b for b in uncovered if not client.can_place(scene, b.id, b.pose)]:
        fix = "Move them nearer to table.focus, and leave a hand's width between them."
        return failed("cubes", f"out of reach: {_ids(far)}", fix)
    return passed("cubes", f"in sight: {_ids(list(scene.blocks))}; in reach: {_ids(uncovered)}")


def _ids(blocks: list[Block]) -> str:
    return ", ".join(str(block.id) for block in blocks) or "none"
