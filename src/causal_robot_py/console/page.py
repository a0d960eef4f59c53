"""The layout of the console's one page."""

from pathlib import Path

from nicegui import ui

from causal_robot_py.console.answers_panel import AnswersPanel
from causal_robot_py.console.control_bar import ControlBar
from causal_robot_py.console.decision_panel import DecisionPanel
from causal_robot_py.console.desk import Desk, Selection
from causal_robot_py.console.history_panel import HistoryPanel
from causal_robot_py.console.live_panel import LivePanel

_REFRESH_SECONDS = 0.2


def build_page(desk: Desk) -> None:
    """Each panel has a timer of its own, so one that is drawing delays no other."""
    ui.add_css(Path(__file__).with_name("style.css").read_text())
    ui.colors(primary="#0b6b7a", negative="#c62828")
    selection = Selection(desk.feed)
    header = ui.element("header")
    with ui.element().classes("panels"):
        with ui.column():
            live = LivePanel(desk)
        with ui.column():
            decision = DecisionPanel(desk, selection)
        with ui.column():
            answers = AnswersPanel(desk, selection)
        with ui.column():
            history = HistoryPanel(desk, selection)
    with header:
        bar = ControlBar(desk, selection, decision)
    for panel in (bar, live, decision, answers, history):
        ui.timer(_REFRESH_SECONDS, panel.refresh)
