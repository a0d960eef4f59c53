"""Small parts that the panels share. Labels show their text as text, never as markup."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

from nicegui import ui


@contextmanager
def card(title: str) -> Iterator[ui.row]:
    """A titled box. Yields the title's row, for what goes beside it."""
    with ui.element("section").props(f'aria-label="{title}"'):
        with ui.row().classes("title") as row:
            ui.label(title).classes("name")
        yield row


def button(text: str, icon: str, on_click: Callable[[], Any] | None = None) -> ui.button:
    """In the console's style."""
    return ui.button(text, icon=icon, on_click=on_click).props("outline no-caps no-wrap")


class Changes:
    """Tells a panel whether what it shows needs drawing again."""

    def __init__(self) -> None:
        self._shown: object = self

    def __call__(self, *state: object) -> bool:
        """Whether the state differs from that of the last call."""
        changed, self._shown = state != self._shown, state
        return changed
