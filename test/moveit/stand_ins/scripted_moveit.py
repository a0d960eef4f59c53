"""A backend with MoveIt's known habits, whose plans and collisions a test chooses."""

from moveit_msgs import msg
from trajectory_msgs.msg import JointTrajectoryPoint


def joints_of(state):
    return dict(zip(state.joint_state.name, state.joint_state.position, strict=True))


class ScriptedMoveIt:
    def __init__(self, urdf="", srdf=""):
        self.urdf, self.srdf = urdf, srdf
        self.world, self.attached = {}, {}
        self.diffs, self.states, self.requests = [], [], []
        self.collides = lambda joints: False
        self.detours, self.codes = [], []
        """For each plan in turn: the joints that differ from the start on the way, and its code."""
        self.can_attach, self.closed = True, False

    def describe(self):
        return self.urdf, self.srdf

    def scene(self):
        scene = msg.PlanningScene()
        scene.world.collision_objects = list(self.world.values())
        scene.robot_state.attached_collision_objects = list(self.attached.values())
        return scene

    def apply(self, diff):
        self.diffs.append(diff)
        for attachment in diff.robot_state.attached_collision_objects:
            name = attachment.object.id
            if attachment.object.operation == msg.CollisionObject.REMOVE:
                self.world[name] = self.attached.pop(name).object
            elif self.can_attach:
                self.attached[name] = attachment
        for body in diff.world.collision_objects:
            if body.operation == msg.CollisionObject.REMOVE:
                del self.world[body.id]
            else:
                self.world[body.id] = body

    def any_collides(self, states):
        self.states += states
        return any(self.collides(joints_of(state)) for state in states)

    def plan(self, request):
        self.requests.append(request)
        return self.respond(joints_of(request.start_state), *request.goal_constraints)

    def respond(self, start, goal):
        """With no times, and with the joints in an order of its own."""
        end = {joint.joint_name: joint.position for joint in goal.joint_constraints}
        code = self.codes.pop(0) if self.codes else msg.MoveItErrorCodes.SUCCESS
        response = msg.MotionPlanResponse(error_code=msg.MoveItErrorCodes(val=code))
        trajectory = response.trajectory.joint_trajectory
        trajectory.joint_names = sorted(end)
        way = [start | corner for corner in (self.detours.pop(0) if self.detours else [])]
        trajectory.points = [
            JointTrajectoryPoint(positions=[joints[name] for name in sorted(end)])
            for joints in (start, *way, end)
        ]
        return response

    def close(self):
        self.closed = True
