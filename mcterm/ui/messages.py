"""What screens ask of the app, which alone knows every screen."""

from dataclasses import dataclass

from textual.message import Message

from mcterm.errors import McTermError
from mcterm.learn.memory import Played


class OpenWorld(Message):
    pass


class EditMaze(Message):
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
class CannotTrain(Message):
    error: McTermError
