"""Answering a question about an episode, from its events alone."""

from collections.abc import Sequence

from causal_robot_py.causal.model import CausalModel
from causal_robot_py.core.episode import Episode, Step
from causal_robot_py.core.events import ModelObserved
from causal_robot_py.core.explanation import Explanation, Question
from causal_robot_py.core.plan_events import PlanStarted
from causal_robot_py.explanation.choices import why_decision, why_not
from causal_robot_py.explanation.describe import describe, describe_step, ending
from causal_robot_py.explanation.grid import about_plan
from causal_robot_py.explanation.outcome import why_outcome
from causal_robot_py.explanation.own_model import about_observation, outcome_of
from causal_robot_py.explanation.plan_log import up_to
from causal_robot_py.explanation.what_if import least_change, what_if
from causal_robot_py.explanation.wording import Reply

_MIDDLE = (0.0, 0.0)


def explain_outcome(episode: Episode, model: CausalModel | None = None) -> Explanation:
    """Why the episode ended as it did.

    why = explain_outcome(read_episode("logs/run"))
    why.text, why.responsibility
    """
    return answer(episode, Question(), model)


def answer(episode: Episode, question: Question, model: CausalModel | None = None) -> Explanation:
    """The answer to any question. The same events and seed always give the same one.

        answer(episode, Question(kind="what-if", alternative=(0.01, 0.0))).text

    `model` is needed only for a task that logs the variables of a causal model of its own.
    """
    steps = episode.steps
    if not steps and (observations := episode.every(ModelObserved)):
        seen = up_to(observations, question.step)[-1]
        outcome, reply = outcome_of(seen), about_observation(seen, question, model)
    elif not steps and episode.every(PlanStarted):
        outcome, reply = about_plan(episode, question)
    else:
        outcome = episode.end.outcome if episode.end else "unfinished"
        reply = _about_tower(episode, up_to(steps, question.step), question)
    return Explanation(
        outcome=outcome,
        text=" ".join(reply.sentences),
        responsibility=reply.responsibility,
        figures=reply.figures,
    )


def _about_tower(episode: Episode, steps: Sequence[Step], question: Question) -> Reply:
    if question.kind == "describe":
        return Reply(describe_step(steps[-1])) if question.step else describe(episode)
    if question.kind == "outcome":
        return _outcome(episode, steps, question)
    if not steps:
        return Reply(["There is no placement to ask about.", ending(episode)])
    if question.kind == "decision":
        return why_decision(steps[-1])
    if question.kind == "contrast":
        return why_not(steps[-1], question.alternative or _MIDDLE)
    if question.kind == "what-if":
        return what_if(steps, question.alternative or _MIDDLE, question.seed)
    return least_change(steps, question.seed)


def _outcome(episode: Episode, steps: Sequence[Step], question: Question) -> Reply:
    end, judged = episode.end, steps and steps[-1].judgement
    if end and end.outcome == "aborted" and not (question.step and judged):
        return Reply(
            [ending(episode), "That is no verdict on the tower, and no physics explains it."]
        )
    if judged:
        reply = why_outcome(steps, question.seed)
        if end is None and not question.step:
            reply.sentences.insert(0, ending(episode))
        return reply
    if steps and not steps[-1].decision.accepted:
        return why_decision(steps[-1])
    return Reply([ending(episode)])
