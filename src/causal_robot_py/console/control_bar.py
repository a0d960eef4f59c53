"""The six controls (thesis 6.6), and the state of the system."""

import json
from functools import partial

from nicegui import ui

from causal_robot_py.console.decision_panel import DecisionPanel
from causal_robot_py.console.desk import Desk, Selection
from causal_robot_py.console.widgets import Changes, button
from causal_robot_py.core.explanation import Question, QuestionKind
from causal_robot_py.explanation.timeline import in_words
from causal_robot_py.explanation.wording import sentence
from causal_robot_py.ros.controls import NO_ANSWER

_ANY_BLOCK = -1

# All in the browser, so that the operator hears of a failure even if the console has died.
_ABORT = f"""async () => {{
  const request = {{method: "POST", signal: AbortSignal.timeout(3000)}};
  const reply = await fetch(window.path_prefix + "/abort", request).catch(() => null);
  Quasar.Notify.create(reply?.ok
    ? {{message: await reply.text(), position: "bottom"}}
    : {{message: {json.dumps(NO_ANSWER)}, type: "negative", timeout: 0, closeBtn: true}});
}}"""
# The browser names the decision that it shows; the server may know of a newer one.
_EXECUTE = "(click) => emit(click.target.closest('button').dataset.episode)"


class ControlBar:
    """Abort is never disabled. Execute is, unless the decision that waits is on the screen."""

    def __init__(self, desk: Desk, selection: Selection, decision: DecisionPanel) -> None:
        self._desk, self._selection, self._decision = desk, selection, decision
        self._blocks_changed = Changes()
        with ui.row().classes("masthead"):
            ui.label("causal_robot").classes("brand")
            ui.label(desk.client.node.get_namespace()).classes("namespace")
            self._status = ui.label().classes("status").props("role=status")
            self._health = ui.label().classes("health")
        with ui.row().classes("controls"):
            self._block = ui.select({_ANY_BLOCK: "Any block"}, value=_ANY_BLOCK)
            self._block.props('dense outlined aria-label="Block to place"')
            self._decide = button("Decide", "visibility", self._send_decide)
            self._decide.tooltip("The arm moves out of view; the robot looks and chooses a place")
            self._why = button("Explain decision", "help_outline", partial(self._ask, "decision"))
            self._execute = button("Execute", "play_arrow").props("unelevated", remove="outline")
            self._execute.on("click", lambda e: desk.controls.execute(e.args), js_handler=_EXECUTE)
            self._describe = button("Describe", "notes", partial(self._ask, "describe"))
            self._outcome = button("Explain outcome", "psychology", partial(self._ask, "outcome"))
            abort = button("Abort", "front_hand").classes("abort")
            abort.props("unelevated color=negative", remove="outline")
            abort.on("click", js_handler=_ABORT)
        self._trouble = ui.label().classes("trouble").props("role=alert")
        self.refresh()

    def refresh(self) -> None:
        """Show the present state."""
        controls, heard, latest = self._desk.controls, self._selection.heard, self._desk.feed.latest
        can_execute = bool(
            heard
            and heard is latest
            and heard.waiting
            and heard.waiting == self._decision.shown
            and not controls.status
        )
        self._execute.props["data-episode"] = heard.episode.id if heard else ""
        self._execute.set_enabled(can_execute)
        self._decide.set_enabled(not controls.status)
        self._why.set_enabled(bool(heard and heard.steps))
        self._describe.set_enabled(bool(heard))
        self._outcome.set_enabled(bool(heard and not heard.waiting))
        self._status.set_text(self._activity())
        self._trouble.set_text(controls.trouble and sentence(controls.trouble))
        absent = self._desk.client.absent()
        fault = f"missing: {', '.join(absent)}" if absent else self._desk.client.recorder.refusal
        self._health.set_text(sentence(fault) if fault else "Ready, and recording")
        self._health.classes(replace="health bad" if fault else "health")
        ids = sorted(block.id for block in latest.scene.blocks) if latest and latest.scene else []
        if self._blocks_changed(ids):
            chosen = self._block.value if self._block.value in ids else _ANY_BLOCK
            options = {_ANY_BLOCK: "Any block"} | {number: f"Block {number}" for number in ids}
            self._block.set_options(options, value=chosen)

    def _activity(self) -> str:
        latest = self._desk.feed.latest
        if status := self._desk.controls.status:
            return f"Working: {status}"
        if latest and latest.waiting:
            return "A decision waits to be executed"
        if latest and not latest.episode.end:
            return f"Under way: {in_words(latest.events[-1])}"
        return "Idle"

    def _send_decide(self) -> None:
        block = self._block.value
        self._desk.controls.decide(None if block == _ANY_BLOCK else block, self._desk.seed)
        self._block.set_value(_ANY_BLOCK)

    def _ask(self, kind: QuestionKind) -> None:
        if heard := self._selection.heard:
            question = Question(kind=kind, step=self._selection.step, seed=self._desk.seed)
            self._desk.controls.ask(question, heard.episode.id)
