"""`explainer`: answers questions from the events alone, as it would from the bag."""

import threading

from causal_robot import msg
from causal_robot.action import Explain
from causal_robot_py.causal.loading import load_model
from causal_robot_py.core.episode import Episode, choose_episode
from causal_robot_py.core.events import (
    EpisodeEnded,
    Event,
    ModelObserved,
    OperatorNoted,
    PlacementDecided,
    QuestionAnswered,
)
from causal_robot_py.core.plan_events import PlanEnded
from causal_robot_py.explanation.answers import answer
from causal_robot_py.ros import convert, qos
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.stacking.warm_up import warm_up

_EPISODES_KEPT = 200
_CATCH_UP_SECONDS = 1.0


class ExplainerNode(SuiteNode):
    """Serves `explain` for the most recent episodes."""

    SECTIONS = ("model",)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        self._model = load_model(self.settings.model) if self.settings.model else None
        self._episodes: dict[str, list[Event]] = {}
        self._heard = threading.Condition()
        self.create_subscription(msg.Event, "events", self._hear, qos.ALL_EVENTS)
        warm_up()
        self.actions.serve(Explain, "explain", self._explain)

    def _hear(self, message: msg.Event) -> None:
        if not message.episode or message.kind == QuestionAnswered.kind:
            return
        if message.kind == OperatorNoted.kind and message.episode not in self._episodes:
            return  # A note on an old episode must not make that the latest.
        with self._heard:
            self._episodes.setdefault(message.episode, []).append(Event.from_message(message))
            if len(self._episodes) > _EPISODES_KEPT:
                del self._episodes[next(iter(self._episodes))]
            self._heard.notify_all()

    def _explain(self, goal: Goal) -> None:
        question, wanted = convert.to_question(goal.request), goal.request.episode
        enough = {EpisodeEnded.kind, ModelObserved.kind, PlanEnded.kind}
        if question.kind in ("decision", "contrast"):
            enough.add(PlacementDecided.kind)

        def has_caught_up() -> bool:
            events = self._episodes.get(wanted or next(reversed(self._episodes), ""), [])
            return any(event.kind in enough for event in events)

        with self._heard:
            # A question can overtake the last events of its episode, which travel apart from it.
            self._heard.wait_for(has_caught_up, _CATCH_UP_SECONDS)
            episode_id = choose_episode(self._episodes, wanted)
            events = list(self._episodes[episode_id])
        explanation = answer(Episode.from_events(episode_id, events), question, self._model)
        self.log(episode_id, QuestionAnswered(question=question, explanation=explanation))
        goal.result = convert.explain_result(explanation, episode_id)
