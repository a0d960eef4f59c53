"""Reading Cassandra's `.pomdp` format.

Later statements override earlier ones, and any index may be `*`. A file is refused with its line.
"""

import math
import re
from collections.abc import Iterator
from pathlib import Path
from typing import NoReturn

import numpy as np

from causal_robot_py.core.errors import InputError
from causal_robot_py.pomdp.belief import Array
from causal_robot_py.pomdp.model import listed
from causal_robot_py.pomdp.pomdp_tables import ALL, ProbabilityRows, RewardRule, expected_rewards
from causal_robot_py.pomdp.tabular import ROUNDING, TabularModel

MAX_BYTES = 64_000_000
MAX_ROWS = 1_000_000
"""The limit on states times actions, and on observations."""
UNDISCOUNTED_HORIZON = 100

_SETS = ("states", "actions", "observations")
_KEYWORDS = ("discount", "values", *_SETS, "start", "start include", "start exclude", "T", "O", "R")
_AXES = {
    "T": ("actions", "states", "states"),
    "O": ("actions", "states", "observations"),
    "R": ("actions", "states", "states", "observations"),
}
_OPENING = re.compile(rf"(?<![^\s])({'|'.join(_KEYWORDS)})\s*:".replace(" ", r"\s+"))


def read_pomdp(path: Path, horizon: int | None = None) -> TabularModel:
    """The file's model. `horizon` applies only if its discount is 1. Costs become rewards."""
    if path.stat().st_size > MAX_BYTES:
        raise InputError(f"{path} is larger than the limit of {MAX_BYTES:,} bytes")
    reader = _Reader(path)
    for keyword, body, line in _statements(path.read_text("utf-8-sig", "replace")):
        reader.read(keyword, body, line)
    return reader.model(horizon or UNDISCOUNTED_HORIZON)


def _statements(text: str) -> Iterator[tuple[str, str, int]]:
    """Each keyword, the text up to the next one, and its line. What comes first has no keyword."""
    text = re.sub(r"#.*", "", text)
    keyword, begin, line = "", 0, 1
    for match in _OPENING.finditer(text):
        # In `T: a : start : goal 1`, the second word that looks like a keyword is a name.
        if text[begin : match.start()].rstrip()[-1:] in ("", ":") and keyword in _AXES:
            continue
        yield keyword, text[begin : match.start()], line
        line += text.count("\n", begin, match.end())
        keyword, begin = " ".join(match[1].split()), match.end()
    yield keyword, text[begin:], line


class _Reader:
    """Takes a file's statements in order."""

    def __init__(self, path: Path) -> None:
        self.path, self.body, self.line = path, "", 1
        self.given: set[str] = set()
        self.names: dict[str, dict[str, int]] = {}
        self.discount, self.sign = 1.0, 1
        self.start: Array | None = None
        self.tables: dict[str, ProbabilityRows] = {}
        self.rewards: list[RewardRule] = []

    def read(self, keyword: str, body: str, line: int) -> None:
        self.body, self.line = body, line
        words = body.replace(":", " : ").split()
        if keyword in _AXES:
            return self.entries(keyword, words)
        if words and (not keyword or ":" in words):
            stray = words[max(words.index(":") - 1, 0)] if keyword else words[0]
            self.fail(f"expected one of {', '.join(_KEYWORDS)}; got {stray[:40]!r}", stray)
        if not keyword:
            return None
        if keyword.split()[0] in self.given:
            self.fail(f"{keyword} is given twice")
        self.given.add(keyword.split()[0])
        if keyword in _SETS:
            self.declare(keyword, words)
        elif keyword == "discount":
            self.discount = self.numbers(words, 1)[0]
            if not 0 < self.discount <= 1:
                self.fail(f"the discount must be above 0 and at most 1; got {self.discount:g}")
        elif keyword == "values":
            if words not in (["reward"], ["cost"]):
                self.fail(f"values must be reward or cost; got {' '.join(words)[:40]!r}")
            self.sign = 1 if words == ["reward"] else -1
        else:
            self.start = self.start_belief(keyword, words)
        return None

    def declare(self, kind: str, words: list[str]) -> None:
        counted = len(words) == 1 and re.fullmatch(r"[+-]?[0-9.]+", words[0])
        count = self.numbers(words, 1)[0] if counted else len(words)
        other = {"states": "actions", "actions": "states"}.get(kind, "")
        if count < 1 or count % 1:
            self.fail(f"{kind} must be a count of 1 or more, or a list of names")
        if count * len(self.names.get(other, "1")) > MAX_ROWS:
            what = "states times actions" if other else kind
            self.fail(f"{count:,.0f} {kind} are too many; the limit on {what} is {MAX_ROWS:,}")
        self.names[kind] = {}
        for index, name in enumerate(map(str, range(int(count))) if counted else words):
            if self.names[kind].setdefault(name, index) != index:
                self.fail(f"{name!r} is named twice among the {kind}", name)

    def start_belief(self, keyword: str, words: list[str]) -> Array:
        size = self.size("states")
        if words == ["uniform"]:
            return np.full(size, 1 / size)
        one_state = len(words) == 1 and words[0].isdigit() and size > 1
        named = words and not re.match(r"[-+.0-9]", words[0])
        if keyword == "start" and not (one_state or named):
            start = self.probabilities(words, size)
            if abs(start.sum() - 1) > ROUNDING:
                self.fail(f"the start probabilities sum to {start.sum():g}, not 1")
            return start
        held = np.zeros(size, bool)
        for word in words:
            held[slice(None) if word == "*" else self.index("states", word)] = True
        held ^= keyword == "start exclude"
        if not held.any():
            self.fail(f"{keyword} leaves no state to start in")
        return held / int(held.sum())

    def entries(self, keyword: str, words: list[str]) -> None:
        """One number, a row or a matrix, according to how many indices come first."""
        axes, count = _AXES[keyword], 1
        while words[2 * count - 1 : 2 * count] == [":"]:
            count += 1
        if count == len(axes) + 1 and len(words) == 2 * count - 1:
            # POMDPFiles.jl writes a colon before the number too.
            words, count = [*words[:-2], words[-1]], count - 1
        shape = [self.size(axis) for axis in axes]
        if not len(axes) - 2 <= count <= len(axes) or len(words) < 2 * count - 1:
            self.fail(f"{keyword} takes {len(axes) - 2} to {len(axes)} indices: {', '.join(axes)}")
        where = [self.index(axes[axis], words[2 * axis]) for axis in range(count)]
        words, rest = words[2 * count - 1 :], shape[count:]
        if keyword == "R":
            rewards = self.numbers(words, math.prod(rest)).reshape(rest)
            self.rewards.append(RewardRule._make([*where, *[ALL] * len(rest), rewards]))
            return
        if keyword not in self.tables:
            self.tables[keyword] = ProbabilityRows(*shape)
        values = self.shorthand(words, rest)
        lines = np.array([self.line])
        if values is not None and values.ndim == 2:
            per_line = [len(line.replace(":", " : ").split()) for line in self.body.split("\n")]
            lines = self.line + np.repeat(range(len(per_line)), per_line)[1 :: rest[1]]
        try:
            self.tables[keyword].assign(where, values, lines)
        except InputError as error:
            self.fail(str(error))

    def shorthand(self, words: list[str], shape: list[int]) -> Array | None:
        """The probabilities that the words stand for, or None for the identity."""
        if words == ["identity"] and len(shape) == 2 and shape[0] == shape[1]:
            return None
        if words == ["uniform"] and shape:
            return np.full(shape[-1], 1 / shape[-1])
        if words == ["reset"] and shape[-1:] == [self.size("states")]:
            return self.start_or_uniform()
        return self.probabilities(words, math.prod(shape)).reshape(shape)

    def start_or_uniform(self) -> Array:
        return self.start_belief("start", ["uniform"]) if self.start is None else self.start

    def size(self, kind: str) -> int:
        if kind not in self.names:
            self.fail(f"{kind} must be declared before this")
        return len(self.names[kind])

    def index(self, kind: str, word: str) -> int:
        names = self.names[kind]
        if word in names or word == "*":
            return names.get(word, ALL)
        if not re.fullmatch(r"[0-9]{1,9}", word) or int(word) >= len(names):
            self.fail(f"{word[:40]!r} is not among the {kind}: {listed(list(names))}", word)
        return int(word)

    def numbers(self, words: list[str], count: int) -> Array:
        numbers = []
        for word in words:
            try:
                numbers.append(float(word))
            except ValueError:
                self.fail(f"expected a number; got {word[:40]!r}", word)
            if not math.isfinite(numbers[-1]):
                self.fail(f"expected a finite number; got {word[:40]!r}", word)
        if len(numbers) != count:
            self.fail(f"expected {count:,} number{'s' * (count > 1)}; got {len(numbers):,}")
        return np.array(numbers)

    def probabilities(self, words: list[str], count: int) -> Array:
        numbers = self.numbers(words, count)
        for word, number in zip(words, numbers.tolist(), strict=True):
            if not 0 <= number <= 1 + ROUNDING:
                self.fail(f"{word} is not a probability", word)
        return numbers

    def model(self, horizon: int) -> TabularModel:
        for keyword in ("discount", *_SETS, "T", "O"):
            if keyword not in self.given | set(self.tables):
                raise InputError(f"{self.path} has no '{keyword}:' line")
        states, actions, observations = (list(self.names[kind]) for kind in _SETS)
        matrices = {keyword: table.matrices() for keyword, table in self.tables.items()}
        for keyword, table in self.tables.items():
            for action, state, total, line in table.faulty_rows():
                row = f"{keyword}: {actions[action]} : {states[state]}"
                if not line:
                    raise InputError(f"{self.path}: no line gives the probabilities of '{row}'")
                self.line = line
                self.fail(f"the probabilities of '{row}' sum to {total:g}, not 1")
        rewards = expected_rewards(self.rewards, matrices["T"], matrices["O"])
        # A state that holds for ever and earns nothing is how the format ends an episode.
        stays = np.min([matrix.diagonal() for matrix in matrices["T"]], axis=0) >= 1
        idle = ~np.any([matrix.diagonal() for matrix in rewards], axis=0)
        return TabularModel(
            actions=actions,
            transitions=matrices["T"],
            observations=matrices["O"],
            rewards=[self.sign * matrix for matrix in rewards],
            start=self.start_or_uniform(),
            discount=self.discount,
            horizon=horizon if self.discount == 1 else None,
            terminal=np.flatnonzero(stays & idle),
            state_names=states,
            observation_names=observations,
        )

    def fail(self, cause: str, word: str = "") -> NoReturn:
        """Blame the line that holds `word`, or else the one where the statement begins."""
        found = word and re.search(rf"(?<![^\s:]){re.escape(word)}(?![^\s:])", self.body)
        line = self.line + (self.body.count("\n", 0, found.start()) if found else 0)
        raise InputError(f"{self.path}, line {line}: {cause}")
