"""An action server that stays fast when goals come quickly."""

from typing import Any

from rclpy.action import ActionServer

_LISTED_SECONDS = 0.2
_RESULTS_KEPT = 200


class BriskActionServer(ActionServer):  # type: ignore[misc]
    """Drops finished goals from the status topic at once, and keeps their results apart.

    Each status message lists every goal whose result is retained, and each client decodes them
    all, so with rclpy's own retention a round trip grows by 0.1 ms with every goal.
    """

    def __init__(self, *arguments: Any, **options: Any) -> None:
        self._kept: dict[bytes, Any] = {}
        super().__init__(*arguments, **options, result_timeout=_LISTED_SECONDS)

    async def _execute_goal(self, execute_callback: Any, goal_handle: Any) -> None:
        key = bytes(goal_handle.goal_id.uuid)
        future = self._result_futures[key]
        await super()._execute_goal(execute_callback, goal_handle)
        self._kept[key] = future.result()
        if len(self._kept) > _RESULTS_KEPT:
            del self._kept[next(iter(self._kept))]

    async def _execute_get_result_request(self, request_header_and_message: Any) -> None:
        header, request = request_header_and_message
        if response := self._kept.get(bytes(request.goal_id.uuid)):
            self._handle.send_result_response(header, response)
        else:
            await super()._execute_get_result_request(request_header_and_message)
