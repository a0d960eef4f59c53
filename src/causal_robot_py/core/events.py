"""What the nodes tell the black box. Explanations are computed from these alone."""

from typing import Any, ClassVar, Literal, get_args

from pydantic import JsonValue, ValidationError

from causal_robot_py.core.data import Data, describe_invalid
from causal_robot_py.core.decision import Decision
from causal_robot_py.core.errors import InputError, later_format
from causal_robot_py.core.explanation import Explanation, Question
from causal_robot_py.core.plan_events import ActionObserved, ActionPlanned, PlanEnded, PlanStarted
from causal_robot_py.core.pose import Pose, Vector2
from causal_robot_py.core.scene import Scene

FORMAT_VERSION = 1

Outcome = Literal["stood", "fell", "declined", "aborted"]
Verdict = Literal["release", "correct", "put back"]


class NodeStarted(Data):
    """A node came up, with this software and these settings."""

    kind: ClassVar[str] = "node_started"
    version: str
    settings: dict[str, JsonValue]


class EpisodeStarted(Data):
    """The robot set out to put the blocks of `queue`, in order, on top of `base`."""

    kind: ClassVar[str] = "episode_started"
    base: int
    queue: tuple[int, ...]


class SceneLatched(Data):
    """The robot took a snapshot."""

    kind: ClassVar[str] = "scene_latched"
    scene: Scene


class TrialOrdered(Data):
    """The next placement is a trial: it is neither refused nor corrected."""

    kind: ClassVar[str] = "trial_ordered"
    offset: Vector2
    """From the middle of the tower's top."""
    release_height: float


class PlacementDecided(Data):
    """The robot chose a placement, or declined to make one."""

    kind: ClassVar[str] = "placement_decided"
    decision: Decision


class StageStarted(Data):
    """The arm began a stage of its pick and place."""

    kind: ClassVar[str] = "stage_started"
    block: int
    stage: str


class LookedBeforeRelease(Data):
    """The robot held the block over the tower, and measured it in the scene `scene_id`."""

    kind: ClassVar[str] = "looked_before_release"
    block: int
    scene_id: str
    commanded: Pose
    """Where the arm had been told to hold the block."""
    measured: Pose | None
    """Where the block was seen; None if it was hidden."""
    p_stable: float
    """If it is let go here. For a hidden block, under the placement noise."""
    verdict: Verdict


class LookedAfterRelease(Data):
    """The hand had just drawn back, and the robot took the scene `scene_id`."""

    kind: ClassVar[str] = "looked_after_release"
    block: int
    scene_id: str


class ArmStopped(Data):
    """The executor stopped the arm. It logs this itself, since `task` may be what died."""

    kind: ClassVar[str] = "arm_stopped"
    reason: str


class PlacementJudged(Data):
    """The robot looked again, in the scene `scene_id`, and saw whether the tower stood."""

    kind: ClassVar[str] = "placement_judged"
    block: int
    scene_id: str
    stood: bool
    height: int
    """How many of the tower's blocks, from the base up, are known to stand."""


class EpisodeEnded(Data):
    """The episode is over."""

    kind: ClassVar[str] = "episode_ended"
    outcome: Outcome
    height: int
    reason: str = ""
    """Why it was declined or aborted."""


class ModelObserved(Data):
    """A task with a causal model of its own saw these values of that model's variables."""

    kind: ClassVar[str] = "model_observed"
    values: dict[str, float]
    outcome: str
    """The variable whose value is to be explained."""


class QuestionAnswered(Data):
    """Someone asked about the episode."""

    kind: ClassVar[str] = "question_answered"
    question: Question
    explanation: Explanation


class OperatorNoted(Data):
    """A person attached a note to the episode."""

    kind: ClassVar[str] = "operator_noted"
    operator: str
    text: str


Payload = (
    NodeStarted
    | EpisodeStarted
    | SceneLatched
    | TrialOrdered
    | PlacementDecided
    | StageStarted
    | LookedBeforeRelease
    | LookedAfterRelease
    | ArmStopped
    | PlacementJudged
    | EpisodeEnded
    | ModelObserved
    | QuestionAnswered
    | OperatorNoted
    | PlanStarted
    | ActionPlanned
    | ActionObserved
    | PlanEnded
)
_PAYLOAD_TYPES: dict[str, type[Payload]] = {cls.kind: cls for cls in get_args(Payload)}


class Event(Data):
    """The envelope of `Event.msg`. Its fields never change, so every log opens."""

    stamp: float
    source: str
    run: str
    """Names one life of the source, within which `sequence` counts up from 0."""
    sequence: int
    episode: str
    kind: str
    format_version: int = FORMAT_VERSION
    payload: str
    """JSON."""

    @classmethod
    def from_message(cls, message: Any) -> "Event":
        """From an `Event.msg`, live or out of a bag."""
        fields = {name: getattr(message, name) for name in cls.model_fields}
        return cls(**fields | {"stamp": message.stamp.sec + message.stamp.nanosec / 1e9})

    def decode(self) -> Payload | None:
        """The typed payload, or None for a kind that another package defined."""
        if self.format_version > FORMAT_VERSION:
            raise later_format("the log", self.format_version, FORMAT_VERSION)
        if self.kind not in _PAYLOAD_TYPES:
            return None
        try:
            return _PAYLOAD_TYPES[self.kind].model_validate_json(self.payload)
        except ValidationError as error:
            raise InputError(
                f"event {self.sequence} of {self.source} is damaged: {describe_invalid(error)}"
            ) from error
