"""A simulated robot. Put your own base and camera behind the same calls."""

import random
from pathlib import Path

import yaml

DIRECTIONS = {"RIGHT": 1, "UP": 1j, "LEFT": -1, "DOWN": -1j}


class Robot:
    """Knows where it is and what its reflex urges, but never its heading error."""

    def __init__(self, site: Path, seed: int):
        self._site, self._random = yaml.safe_load(site.read_text()), random.Random(seed)
        rows = enumerate(reversed(self._site["map"].split()))
        self._cells = {complex(x, y): cell for y, row in rows for x, cell in enumerate(row)}
        self._arrive(next(place for place, cell in self._cells.items() if cell == "S"))

    @property
    def observation(self) -> str:
        """The planner's name for where the robot is."""
        if self._cells.get(self._place, "#") == "#":
            return "collision"
        return f"{self._place.real:.0f},{self._place.imag:.0f}"

    @property
    def at_gauge(self) -> bool:
        return self._cells.get(self._place) == "G"

    def move(self, action: str) -> None:
        slip = self._site["slip"]
        (drift,) = self._random.choices([1, 1 + 1j, 1 - 1j], [1 - 2 * slip, slip, slip])
        self._arrive(self._place + DIRECTIONS[action] * self._turn * drift)

    def photograph(self) -> dict[str, int]:
        """Values of the variables in photo.py."""
        dusty, shaking = self._random.random() < 0.3, self._random.random() < 0.2
        return {"dusty": int(dusty), "shaking": int(shaking), "blurred": int(dusty or shaking)}

    def _arrive(self, place: complex) -> None:
        self._place, self._turn, self.reflex = place, 1, ""
        if self._cells.get(place) == "m":
            magnet = self._site["magnet"]
            (drawn,) = self._random.choices(magnet, [each["chance"] for each in magnet])
            (self.reflex,) = self._random.choices(*zip(*drawn["reflex"].items(), strict=True))
            self._turn = 1j ** (drawn["heading_error"] // 90 % 4)
