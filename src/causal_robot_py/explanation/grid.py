"""Questions about an episode of the `plan` action. A grid's outcome is traced to its causes."""

from collections.abc import Iterator

from causal_robot_py.core.episode import Episode
from causal_robot_py.core.errors import InputError
from causal_robot_py.core.explanation import Question
from causal_robot_py.core.plan_events import PlanEnded, PlanStarted
from causal_robot_py.explanation import wording
from causal_robot_py.explanation.grid_review import CAUSES, Blame, GridReview, Verdict
from causal_robot_py.explanation.plan_log import (
    Move,
    advice_for,
    last_run,
    list_moves,
    moves_of,
    up_to,
)
from causal_robot_py.explanation.wording import Reply
from causal_robot_py.pomdp.confounded.grid import Grid
from causal_robot_py.pomdp.confounded.layout import COLLISION

_WORTH_NAMING = 0.05
_ENDINGS = {
    "arrived": "The robot reached the goal in {}.",
    "collided": "The robot collided after {}.",
    "timed out": "The robot used all its {} without reaching the goal.",
    "finished": "The episode ended after {}.",
    "unfinished": "The episode has no end in the log, after {}.",
}


def about_plan(episode: Episode, question: Question) -> tuple[str, Reply]:
    """How the episode ended, and the answer."""
    if question.kind not in ("outcome", "describe", "decision"):
        raise InputError(
            f"the question {question.kind!r} is about placing blocks; of a planner's episode, ask "
            "outcome, describe or decision"
        )
    started, episode = last_run(episode)
    moves = moves_of(episode)
    grid = Grid.model_validate(started.grid) if started.grid else None
    outcome = _outcome(grid, moves) if episode.every(PlanEnded) else "unfinished"
    ending = _ENDINGS[outcome].format(wording.count(len(moves), "step"))
    moves = list(up_to(moves, question.step))
    if question.kind == "describe" or not moves:
        planned = f"It planned on {started.model}, with {started.transitions} transitions."
        return outcome, Reply([ending, planned, list_moves(moves)])
    if not grid:
        no_causes = f"The log holds no causal model of {started.model}, so no cause is named."
        said = [advice_for(moves[-1])]
        return outcome, Reply(said if question.kind == "decision" else [ending, *said, no_causes])
    review = GridReview(grid, started.steps, heeds_reflex=started.transitions == "counterfactual")
    verdicts = [review.judge(move) for move in moves]
    if question.kind == "decision":
        return outcome, _why_decision(verdicts[-1], started)
    if question.step:
        return outcome, _why_move(review, verdicts[-1], started)
    explain = _why_ending if outcome in ("arrived", "collided") else _why_late
    reply = explain(review, verdicts, started)
    reply.sentences.insert(0, ending)
    return outcome, reply


def _outcome(grid: Grid | None, moves: list[Move]) -> str:
    if not grid or not moves:
        return "finished"
    goals = (
        name for name, goal in zip(grid.layout.names, grid.layout.is_goal, strict=True) if goal
    )
    last = moves[-1].after
    return "collided" if last == COLLISION else "arrived" if last in goals else "timed out"


def _why_decision(verdict: Verdict, started: PlanStarted) -> Reply:
    ranked = sorted(verdict.values.items(), key=lambda item: -item[1])
    worth = wording.listing(f"{action} {value:.1f}" for action, value in ranked)
    heeded = verdict.move.reflex and started.transitions == "counterfactual"
    given = f", given its reflex to go {verdict.move.reflex}" if heeded else ""
    return Reply(
        [
            advice_for(verdict.move),
            f"From {verdict.move.before}{given}, the actions were worth: {worth}.",
            *_bias(verdict, started),
        ],
        {f"value_{action}": value for action, value in ranked},
    )


def _why_ending(review: GridReview, verdicts: list[Verdict], started: PlanStarted) -> Reply:
    *earlier, last = verdicts
    reply = _why_move(review, last, started)
    if setbacks := [verdict for verdict in earlier if verdict.loss]:
        worst = max(setbacks, key=lambda verdict: verdict.loss)
        reply.sentences.append(f"Before that it had {wording.count(len(setbacks), 'setback')}.")
        reply.sentences += _why_move(review, worst, started).sentences
    return reply


def _why_late(review: GridReview, verdicts: list[Verdict], started: PlanStarted) -> Reply:
    """No one move ended it, so each setback counts by the return that it lost."""
    setbacks = [verdict for verdict in verdicts if verdict.loss]
    if (needed := review.grid.layout.shortest_path) > started.steps:
        return Reply([f"The goal is {needed} steps away, and it was allowed {started.steps}."])
    if not setbacks:
        return Reply(["Each choice was right and each move went as meant, so nothing held it up."])
    losses = [each.loss * review.grid.gamma ** (each.move.number - 1) for each in setbacks]
    shares = dict.fromkeys(CAUSES, 0.0)
    for loss, blame in zip(losses, map(review.blame, setbacks), strict=True):
        for cause, degree in blame.degrees.items() if blame else ():
            shares[cause] += degree * loss / sum(losses)
    worst = _why_move(review, setbacks[losses.index(max(losses))], started)
    summary = (
        f"It had {wording.count(len(setbacks), 'setback')}; weighed by their cost, responsibility "
        f"lies with {_ranking(shares)}."
    )
    return Reply([summary, *worst.sentences], {"return_lost": sum(losses)}, shares)


def _why_move(review: GridReview, verdict: Verdict, started: PlanStarted) -> Reply:
    move = verdict.move
    result = "collided" if move.after == COLLISION else f"came to {move.after}"
    meant = f", where it should have come to {verdict.meant_landing}" if verdict.loss else ""
    opening = f"At step {move.number} it took {move.action} from {move.before} and {result}{meant}."
    if not (blame := review.blame(verdict)):
        return Reply([opening, "The model cannot account for that move."], {"accounted": 0.0})
    share = "Responsibility" if verdict.loss else "Credit"
    return Reply(
        [
            opening,
            f"{share} lies with {_ranking(blame.degrees)}.",
            *_disturbances(verdict, blame),
            _choice(verdict),
            *_bias(verdict, started),
        ],
        {
            "accounted": 1.0,
            "p_slipped": blame.p_slipped,
            "p_turned": blame.p_turned,
            "return_lost": verdict.loss,
        },
        blame.degrees,
    )


def _ranking(degrees: dict[str, float]) -> str:
    named = [
        f"{'a' if cause == 'slip' else 'the'} {cause} ({degree:.2f})"
        for cause, degree in sorted(degrees.items(), key=lambda item: -item[1])
        if degree >= _WORTH_NAMING
    ]
    return wording.listing(named or ["nothing in the model"])


def _disturbances(verdict: Verdict, blame: Blame) -> Iterator[str]:
    if verdict.meant_turn and verdict.loss:
        side = ("left", "about", "right")[verdict.meant_turn - 1]
        yield f"{verdict.right_action} counts on the magnet to turn the robot {side}."
    for what, chance in (("the magnet turned it", blame.p_turned), ("it slipped", blame.p_slipped)):
        if chance >= _WORTH_NAMING:
            yield f"It is {wording.percent(chance)} likely that {what}."


def _choice(verdict: Verdict) -> str:
    taken, right, values = verdict.move.action, verdict.right_action, verdict.values
    if taken == right:
        return (
            f"The choice was right: {taken} was worth {values[taken]:.1f}, as much as any action."
        )
    return (
        f"The choice was a mistake: {taken} was worth {values[taken]:.1f}, and {right} "
        f"{values[right]:.1f}."
    )


def _bias(verdict: Verdict, started: PlanStarted) -> Iterator[str]:
    move = verdict.move
    if not move.advice or move.action == verdict.right_action:
        return
    if move.advice.action != move.action:
        yield f"The planner had advised {move.advice.action}."
    elif started.transitions == "observational":
        yield "The planner was misled by observational transitions, which the magnet confounds."
