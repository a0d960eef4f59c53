"""MoveIt through the services of a running `move_group`, all of which Humble has too."""

from collections.abc import Sequence
from posixpath import dirname, join

from moveit_msgs import msg, srv
from rcl_interfaces.srv import GetParameters
from rclpy.node import Node

from causal_robot_py.files.robot import RobotProfile
from causal_robot_py.ros.moveit.side_node import SideNode
from causal_robot_py.ros.moveit.waiting import Patience


class MoveGroup:
    """A `Backend`. It uses no action: one could move the arm, and hides why a plan failed."""

    def __init__(self, owner: Node, robot: RobotProfile, patience: Patience) -> None:
        self._profile = robot.moveit
        self._node = node = SideNode(owner, patience)
        name = robot.moveit.move_group
        self._namespace = space = dirname(name)
        self._parameters = node.service(GetParameters, join(name, "get_parameters"))
        self._scene = node.service(srv.GetPlanningScene, join(space, "get_planning_scene"))
        self._apply = node.service(srv.ApplyPlanningScene, join(space, "apply_planning_scene"))
        self._check = node.service(srv.GetStateValidity, join(space, "check_state_validity"))
        self._plan = node.service(srv.GetMotionPlan, join(space, "plan_kinematic_path"))

    def describe(self) -> tuple[str, str]:
        """Each from its parameter or else from its topic, which is where `move_group` looks."""
        self.scene()  # The node answers for its parameters long before it can plan.
        semantic = "robot_description_semantic"
        return (
            self._text("robot_description", self._profile.description),
            self._text(semantic, join(self._namespace, semantic)),
        )

    def scene(self) -> msg.PlanningScene:
        """The names of the objects in the world, and the attached ones."""
        parts = msg.PlanningSceneComponents()
        parts.components = parts.WORLD_OBJECT_NAMES | parts.ROBOT_STATE_ATTACHED_OBJECTS
        return self._scene(srv.GetPlanningScene.Request(components=parts)).scene

    def apply(self, diff: msg.PlanningScene) -> None:
        """Change the planning scene. The service's verdict is not to be trusted."""
        self._apply(srv.ApplyPlanningScene.Request(scene=diff))

    def any_collides(self, states: Sequence[msg.RobotState]) -> bool:
        """Whether the group touches anything in one of these states."""
        requests = (
            srv.GetStateValidity.Request(robot_state=state, group_name=self._profile.group)
            for state in states
        )
        return not all(self._check(request).valid for request in requests)

    def plan(self, request: msg.MotionPlanRequest) -> msg.MotionPlanResponse:
        """Search for a path with the default pipeline."""
        wrapped = srv.GetMotionPlan.Request(motion_plan_request=request)
        return self._plan(wrapped, request.allowed_planning_time).motion_plan_response

    def close(self) -> None:
        """Leave `move_group` running."""
        self._node.close()

    def _text(self, parameter: str, topic: str) -> str:
        # One at a time, since a single parameter that is not set empties the whole answer.
        values = self._parameters(GetParameters.Request(names=[parameter])).values
        return str(values[0].string_value if values else "") or self._node.latched_text(topic)
