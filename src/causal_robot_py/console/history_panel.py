"""Past episodes, the timeline of the selected one, and the operator's notes."""

from functools import partial

from nicegui import run, ui

from causal_robot_py.blackbox.recorder import login_name
from causal_robot_py.console.desk import Desk, Selection
from causal_robot_py.console.widgets import Changes, button, card
from causal_robot_py.core.errors import CausalRobotError
from causal_robot_py.explanation.timeline import timeline
from causal_robot_py.explanation.wording import sentence
from causal_robot_py.ros.episode_feed import HeardEpisode
from causal_robot_py.ros.notes import MAX_NAME, MAX_TEXT

_MOST_LINES = 100


class HistoryPanel:
    """A click on an episode selects it for the whole page."""

    def __init__(self, desk: Desk, selection: Selection) -> None:
        self._desk, self._selection = desk, selection
        self._list_changed, self._timeline_changed = Changes(), Changes()
        with card("Episodes"):
            self._episodes = ui.column().classes("episodes")
        with card("Timeline"):
            self._timeline = ui.column().classes("timeline")
        with card("Note"):
            self._text = ui.textarea("What you saw").props(f"rows=2 maxlength={MAX_TEXT}")
            with ui.row().classes("fields"):
                self._name = ui.input("Your name", value=login_name())
                self._name.props(f"maxlength={MAX_NAME}")
                self._add = button("Add note", "edit_note", self._add_note)
            for field in (self._text, self._name):
                field.props("dense outlined")

    def refresh(self) -> None:
        """Show what has been heard since."""
        heard = self._selection.heard
        self._add.set_enabled(bool(heard))
        rows = [_summary(each) for each in reversed(self._desk.feed.episodes.values())]
        selected = heard and heard.episode.id
        if self._list_changed(rows, selected):
            self._episodes.clear()
            with self._episodes:
                for episode, outcome, height in rows:
                    with ui.element("button").classes("selected" * (episode == selected)) as row:
                        ui.label(episode).classes("id")
                        ui.label(height).classes("caption")
                        ui.label(outcome).classes(f"outcome {outcome}")
                    row.on("click", partial(self._selection.choose, episode, None), args=[])
        if self._timeline_changed(heard):
            self._timeline.clear()
            with self._timeline:
                for moment in reversed(timeline(heard.events if heard else (), _MOST_LINES)):
                    with ui.row():
                        ui.label(f"{moment.seconds:.1f} s").classes("caption")
                        ui.label(moment.text)

    async def _add_note(self) -> None:
        if not (heard := self._selection.heard):
            return
        note = (heard.episode.id, self._name.value or "", self._text.value or "")
        try:
            await run.io_bound(self._desk.notes.add, *note)
        except CausalRobotError as error:
            ui.notify(sentence(str(error)), type="negative")
        else:
            self._text.set_value("")


def _summary(heard: HeardEpisode) -> tuple[str, str, str]:
    if end := heard.episode.end:
        return heard.episode.id, end.outcome, f"height {end.height}"
    return heard.episode.id, "waiting" if heard.waiting else "open", ""
