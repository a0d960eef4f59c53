from copy import deepcopy
from types import SimpleNamespace

from trajectory_msgs.msg import JointTrajectory


class _Message(SimpleNamespace):
    EMPTY = SimpleNamespace()

    def __init__(self, **fields):
        super().__init__(**deepcopy(vars(self.EMPTY)) | fields)


class CollisionObject(_Message):
    ADD, REMOVE = b"\0", b"\1"


class MoveItErrorCodes(_Message):
    SUCCESS, INVALID_MOTION_PLAN = 1, -2


class PlanningSceneComponents(_Message):
    ROBOT_STATE_ATTACHED_OBJECTS, WORLD_OBJECT_NAMES = 4, 8


class RobotState(_Message):
    EMPTY = SimpleNamespace(is_diff=False, attached_collision_objects=[])


class PlanningScene(_Message):
    EMPTY = SimpleNamespace(
        is_diff=False,
        robot_state=RobotState(),
        world=SimpleNamespace(collision_objects=[]),
        allowed_collision_matrix=SimpleNamespace(entry_names=[]),
    )


class RobotTrajectory(_Message):
    EMPTY = SimpleNamespace(joint_trajectory=JointTrajectory())


class MotionPlanResponse(_Message):
    EMPTY = SimpleNamespace(trajectory=RobotTrajectory())


class AttachedCollisionObject(_Message): ...


class Constraints(_Message): ...


class JointConstraint(_Message): ...


class MotionPlanRequest(_Message): ...
