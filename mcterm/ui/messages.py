"""What screens ask of the app, which alone knows every screen."""

from collections.abc import Callable
from dataclasses import dataclass

from textual.message import Message

from mcterm.errors import McTermError
from mcterm.learn.memory import Played
from mcterm.session.opening import Opening


class OpenWorld(Message):
    pass


class EditMaze(Message):
    pass


class ReadAgain(Message):
    pass


class SaveMaze(Message):
    pass


class ShowCharts(Message):
    pass


class ShowDoctor(Message):
    pass


class Tune(Message):
    pass


class Race(Message):
    pass


class Export(Message):
    pass


@dataclass
class ShowUpdate(Message):
    driven: Played | None = None


@dataclass
class Picked(Message):
    """A world's name, or else the way to open it."""

    choice: str | Callable[[], Opening]


@dataclass
class CannotTrain(Message):
    error: McTermError
