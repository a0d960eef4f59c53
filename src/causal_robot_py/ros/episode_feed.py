"""The recent episodes, put together from `events` as they arrive."""

from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property

from rclpy.node import Node

from causal_robot import msg
from causal_robot_py.core.decision import Decision
from causal_robot_py.core.episode import Episode, Step
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.events import (
    Event,
    OperatorNoted,
    Payload,
    PlacementDecided,
    QuestionAnswered,
    SceneLatched,
    StageStarted,
)
from causal_robot_py.core.scene import Scene
from causal_robot_py.ros import qos

_EPISODES_KEPT = 200


@dataclass(frozen=True, eq=False)
class HeardEpisode:
    """An episode so far. Each new event makes a new one, so any thread may read it."""

    episode: Episode
    events: tuple[Event, ...] = ()

    @cached_property
    def deeds(self) -> list[Payload]:
        """What the robot saw and did, without what was said about it."""
        remarks = (QuestionAnswered, OperatorNoted)
        return [payload for payload in self.episode.payloads if not isinstance(payload, remarks)]

    @cached_property
    def steps(self) -> list[Step]:
        """There are none if the first events went out before anyone listened."""
        with suppress(InputError):
            return self.episode.steps
        return []

    @property
    def scene(self) -> Scene | None:
        """The latest snapshot."""
        return next((each.scene for each in reversed(self.episode.every(SceneLatched))), None)

    @property
    def waiting(self) -> Decision | None:
        """The decision, if the robot has made one and has yet to begin on it."""
        if self.episode.every(StageStarted):
            return None
        last = self.deeds[-1] if self.deeds else None
        if self.steps and isinstance(last, PlacementDecided) and last.decision.accepted:
            return last.decision
        return None

    def then(self, event: Event) -> "HeardEpisode":
        """With one more event."""
        payloads = self.episode.payloads
        with suppress(InputError):  # The timeline says that it is unreadable.
            payloads += Episode.from_events(event.episode, [event]).payloads
        return HeardEpisode(Episode(event.episode, payloads), (*self.events, event))


class EpisodeFeed:
    """Listens to `events`, and calls `on_change` on the spinning thread."""

    def __init__(self, node: Node, on_change: Callable[[], None] = lambda: None) -> None:
        self.episodes: dict[str, HeardEpisode] = {}
        """By id, oldest first. It is replaced and never changed."""
        self._on_change = on_change
        node.create_subscription(msg.Event, "events", self._hear, qos.EVENTS)

    @property
    def latest(self) -> HeardEpisode | None:
        """The latest episode in which the robot looked at its blocks."""
        return next((each for each in reversed(self.episodes.values()) if each.scene), None)

    def _hear(self, message: msg.Event) -> None:
        if not message.episode:
            return
        name, episodes = message.episode, dict(self.episodes)
        heard = episodes.get(name) or HeardEpisode(Episode(name, ()))
        if not heard.deeds:
            # A late listener may hear a question before its episode, and a simulation's stamps
            # start again. So an episode takes its place when the robot's first event arrives.
            episodes.pop(name, None)
        episodes[name] = heard.then(Event.from_message(message))
        self.episodes = dict(list(episodes.items())[-_EPISODES_KEPT:])
        self._on_change()
