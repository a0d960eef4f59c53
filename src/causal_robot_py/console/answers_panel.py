"""The robot's answers about the selected episode, whoever asked."""

from functools import partial

from nicegui import ui

from causal_robot_py.console.desk import Desk, Selection
from causal_robot_py.console.widgets import Changes, card
from causal_robot_py.core.events import QuestionAnswered
from causal_robot_py.explanation.pictures import responsibility_figure
from causal_robot_py.explanation.timeline import question_in_words


class AnswersPanel:
    """The newest answer comes first."""

    def __init__(self, desk: Desk, selection: Selection) -> None:
        self._desk, self._selection = desk, selection
        self._episode_changed = Changes()
        self._shown = 0
        with card("Explanations"):
            self._hint = ui.label("Ask with the buttons above.").classes("caption")
            self._answers = ui.column().classes("answers")

    async def refresh(self) -> None:
        """Add the answers that have come since."""
        heard = self._selection.heard
        if self._episode_changed(heard and heard.episode.id):
            self._answers.clear()
            self._shown = 0
        answers = heard.episode.every(QuestionAnswered) if heard else []
        self._hint.set_visibility(not answers)
        for answered in answers[self._shown :]:
            self._shown += 1
            degrees, picture = answered.explanation.responsibility, None
            if degrees:
                _, picture = await self._desk.draw(partial(responsibility_figure, degrees))
            with self._answers, ui.element("article") as article:
                ui.label(question_in_words(answered.question)).classes("headline")
                ui.label(answered.explanation.text)
                if picture:
                    ui.label("Responsibility").classes("caption")
                    ui.interactive_image(picture).classes("picture")
            article.move(target_index=0)
