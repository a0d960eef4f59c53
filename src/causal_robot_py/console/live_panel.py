"""What the robot sees now."""

import time

from nicegui import ui

from causal_robot_py.console.desk import Desk
from causal_robot_py.console.widgets import Changes, card
from causal_robot_py.explanation.pictures import aimed_block, scene_figure
from causal_robot_py.explanation.wording import count, sentence

_LIVE_SECONDS = 3.0
_STALE_SECONDS = 10.0
_SCENE_GAP = 1.0
_REPORT_VISIBILITY = """{
  const report = () => emitEvent("hidden", document.hidden);
  document.addEventListener("visibilitychange", report);
  report();
}"""


class LivePanel:
    """A camera, and the blocks. A page in a hidden tab asks the robot for neither."""

    def __init__(self, desk: Desk) -> None:
        self._desk = desk
        self._is_hidden = False
        self._frame_changed, self._scene_changed = Changes(), Changes()
        self._drawn_at = 0.0
        ui.run_javascript(_REPORT_VISIBILITY)
        ui.on("hidden", lambda event: setattr(self, "_is_hidden", bool(event.args)))
        with card("Camera") as title:
            with title:
                cameras = desk.live.cameras
                names = [name for name in cameras if cameras[name].is_published] or ["Robot"]
                self._camera = ui.toggle(names, value=names[0]).props("dense no-caps unelevated")
                self._camera.set_visibility(len(names) > 1)
            self._frame = ui.interactive_image().classes("picture camera")
            self._frame_age = ui.label().classes("caption")
        with card("Scene"):
            self._scene = ui.interactive_image().classes("picture scene")
            self._scene_source = ui.label("The robot has not looked yet.").classes("caption")

    async def refresh(self) -> None:
        """Show the latest of each."""
        if self._frame.client.has_socket_connection and not self._is_hidden:
            self._show_camera()
            await self._show_scene()

    def _show_camera(self) -> None:
        camera = self._desk.live.cameras[self._camera.value]
        frame = camera.latest()
        age = time.monotonic() - frame.heard if frame else float("inf")
        if camera.trouble:
            self._frame_age.set_text(sentence(camera.trouble))
        elif frame:
            self._frame_age.set_text("Live" if age < _LIVE_SECONDS else f"{age:.0f} s old")
        else:
            self._frame_age.set_text(f"Waiting for {camera.topic}")
        self._frame.classes(replace=f"picture camera {'stale' * (age >= _STALE_SECONDS)}")
        if self._frame_changed(camera, frame and frame.heard):
            self._frame.set_source(f"/camera/{self._camera.value}?{frame.heard}" if frame else "")

    async def _show_scene(self) -> None:
        heard = self._desk.feed.latest
        scene, source, planned = heard and heard.scene, "at the robot's last look", None
        if heard and heard.steps and not heard.episode.end and not heard.steps[-1].judgement:
            planned = aimed_block(heard.steps[-1])
        # While it works, the robot needs perception for itself, and its arm is in the way.
        is_idle = not self._desk.controls.status and (
            not heard or heard.waiting or heard.episode.end
        )
        live = self._desk.live.scene.latest() if is_idle else None
        if live and live.value.blocks and time.monotonic() - live.heard < _STALE_SECONDS:
            scene, source = live.value, "in sight now"
        if not scene or time.monotonic() < self._drawn_at + _SCENE_GAP:
            return
        if self._scene_changed(scene, planned):
            _, picture = await self._desk.draw(lambda: scene_figure(scene, planned))
            self._scene.set_source(picture)
            self._scene_source.set_text(f"{count(len(scene.blocks), 'block')} {source}")
            self._drawn_at = time.monotonic()
