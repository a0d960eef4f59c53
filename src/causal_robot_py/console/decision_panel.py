"""A decision's map of the chance to stand, and the what-if for another placement."""

from matplotlib.figure import Figure
from nicegui import events, ui

from causal_robot_py.console.desk import Desk, Selection
from causal_robot_py.console.widgets import Changes, button, card
from causal_robot_py.core.decision import Decision
from causal_robot_py.core.explanation import Question, QuestionKind
from causal_robot_py.core.pose import Vector2
from causal_robot_py.explanation.pictures import pixel_size
from causal_robot_py.explanation.timeline import decision_in_words
from causal_robot_py.stacking.candidate_map import candidate_figure, offset_at

_FARTHEST = 1000
"""In millimetres; a `Question` takes no more."""


class DecisionPanel:
    """A click on the map fills in the other placement."""

    def __init__(self, desk: Desk, selection: Selection) -> None:
        self.shown: Decision | None = None
        """The decision whose map has been sent to the page."""
        self._desk, self._selection = desk, selection
        self._figure: Figure | None = None
        self._steps_changed, self._map_changed = Changes(), Changes()
        with card("Decision") as title:
            with title:
                self._steps = ui.toggle([1]).props("dense no-caps unelevated")
                self._steps.on("update:model-value", self._choose_step)
            self._headline = ui.label().classes("headline")
            self._map = ui.interactive_image(on_mouse=self._pick).classes("picture map")
        with card("What if"):
            ui.label("Click the map, or type another aim from its middle.").classes("caption")
            with ui.row().classes("fields"):
                self._beyond, self._left = (
                    ui.number(label, min=-_FARTHEST, max=_FARTHEST).props("dense outlined")
                    for label in ("Beyond (mm)", "Left (mm)")
                )
            with ui.row().classes("fields"):
                self._buttons = [
                    button("Would it have stood?", "alt_route", lambda: self._ask("what-if")),
                    button("Why not there?", "balance", lambda: self._ask("contrast")),
                ]

    @property
    def _alternative(self) -> Vector2 | None:
        typed = (self._beyond.value, self._left.value)
        if typed == (None, None):
            return None
        x, y = (max(-_FARTHEST, min(value or 0, _FARTHEST)) / 1000 for value in typed)
        return x, y

    async def refresh(self) -> None:
        """Show the selected placement."""
        heard, alternative = self._selection.heard, self._alternative
        steps = heard.steps if heard else []
        number = self._selection.step or len(steps)
        if self._steps_changed(len(steps), number):
            self._steps.set_options(list(range(1, len(steps) + 1)), value=number or None)
            self._steps.set_visibility(len(steps) > 1)
        for each in self._buttons:
            each.set_enabled(bool(steps))
        step = steps[number - 1] if steps else None
        if not self._map_changed(step and step.decision, alternative):
            return
        self._figure, picture = None, ""
        if step:
            self._figure, picture = await self._desk.draw(
                lambda: candidate_figure(step.decision, step.before, alternative)
            )
        self._map.set_source(picture)
        self._headline.set_text(decision_in_words(step.decision) if step else "None has been made.")
        self.shown = step.decision if step else None

    def _choose_step(self) -> None:
        if heard := self._selection.heard:
            is_last = self._steps.value == len(heard.steps)
            self._selection.choose(heard.episode.id, None if is_last else self._steps.value)

    def _pick(self, click: events.MouseEventArguments) -> None:
        if self._figure:
            width, height = pixel_size(self._figure)
            x, y = offset_at(self._figure, click.image_x / width, click.image_y / height)
            self._beyond.set_value(round(x * 1000))
            self._left.set_value(round(y * 1000))

    def _ask(self, kind: QuestionKind) -> None:
        if heard := self._selection.heard:
            step, seed = self._selection.step, self._desk.seed
            question = Question(kind=kind, step=step, alternative=self._alternative, seed=seed)
            self._desk.controls.ask(question, heard.episode.id)
