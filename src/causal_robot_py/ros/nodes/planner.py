"""`planner`: keeps a belief, and searches for the next action."""

from functools import partial
from typing import Any

from causal_robot.action import Plan
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.plan_events import PlanStarted
from causal_robot_py.files.planner_settings import MAX_BUDGET
from causal_robot_py.files.runs import new_run_name
from causal_robot_py.pomdp.confounded.grid_file import is_grid, load_grid
from causal_robot_py.pomdp.loading import load_problem
from causal_robot_py.pomdp.planner import Planner
from causal_robot_py.ros import convert
from causal_robot_py.ros.action_server import Goal
from causal_robot_py.ros.node import SuiteNode
from causal_robot_py.ros.plan_episode import PlanEpisode


class PlannerNode(SuiteNode):
    """Serves `plan`, for one episode at a time."""

    SECTIONS = ("planner",)

    def __init__(self, name: str) -> None:
        super().__init__(name)
        own = self.settings.planner
        model = load_problem(own.model, own.transitions, own.steps or None).model
        grid = load_grid(own.model).model_dump(mode="json") if is_grid(own.model) else None
        self._started = PlanStarted(
            model=own.model, transitions=own.transitions, steps=model.steps, grid=grid
        )
        self._planner = Planner(model)
        self._name = ""
        self._episode: PlanEpisode | None = None
        self.actions.serve(Plan, "plan", self._plan)

    def _plan(self, goal: Goal) -> None:
        budget = goal.request.budget or self.settings.planner.budget
        if not 0 < budget <= MAX_BUDGET:
            raise InputError(f"budget must be from 0 to {MAX_BUDGET:g} seconds; got {budget:g}")
        episode, result = self._catch_up(goal.request), goal.result
        result.episode, result.step = self._name, len(episode.belief.history)
        result.finished, result.surprised = episode.is_over, episode.belief.surprised
        result.belief = convert.quantities_msg(episode.likeliest_states())
        if episode.is_over:
            return
        for choice in episode.search(budget):
            result.action = self._planner.model.actions[choice.action]
            result.lower_bound, result.upper_bound = choice.lower, choice.upper
            goal.report(
                action=result.action,
                lower_bound=choice.lower,
                upper_bound=choice.upper,
                seconds=choice.seconds,
            )
            if goal.cancelled.is_set():
                break
        episode.advise(choice)
        goal.raise_if_cancelled()

    def _catch_up(self, request: Any) -> PlanEpisode:
        """The episode that the goal means, once it has taken in what the goal says."""
        if not request.observation and (request.reflex or request.action_taken):
            raise InputError("reflex and action_taken go with an observation")
        if request.episode not in ("", self._name) and not request.start:
            held = f"it holds {self._name!r}" if self._name else "it has begun none"
            raise InputError(f"the planner does not hold the episode {request.episode!r}; {held}")
        if request.start or not self._episode:
            if request.action_taken:
                raise InputError("no action has been taken at the start of an episode")
            name = request.episode or new_run_name()
            seen, log = (request.observation, request.reflex), partial(self.log, name)
            self._episode = PlanEpisode(self._planner, self._started, log, *seen, request.seed)
            self._name = name
        elif request.observation:
            self._episode.observe(request.observation, request.reflex, request.action_taken)
        return self._episode
