"""What an app asks of a driver that paces its own output."""

from abc import abstractmethod

from textual._compositor import ChopsUpdate, LayoutUpdate
from textual.driver import Driver
from textual.geometry import Size


class PacedDriver(Driver):
    @abstractmethod
    def frame_due(self) -> bool: ...

    @abstractmethod
    def show(self, update: LayoutUpdate | ChopsUpdate, size: Size) -> None: ...
