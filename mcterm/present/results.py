"""What comparisons and predictions share: they show as a picture, and write files."""

import os
from abc import ABC, abstractmethod
from importlib.util import find_spec
from pathlib import Path

from mcterm.errors import McTermError
from mcterm.files import atomic_write
from mcterm.present.exporting import check_export


def check_output(path: Path, *, force: bool) -> None:
    """Refuse now whatever would be refused after the work."""
    kinds = {".png": "picture", ".csv": "history"}
    if path.suffix.lower() not in kinds:
        raise McTermError(f"{path} should end in .png or .csv")
    check_export(kinds[path.suffix.lower()], path, force=force)


class Result(ABC):
    @abstractmethod
    def png(self) -> bytes: ...

    @abstractmethod
    def csv(self) -> str: ...

    def export(self, path: str | os.PathLike[str], *, force: bool = False) -> None:
        """Write the picture as .png, or its numbers as .csv."""
        path = Path(path)
        check_output(path, force=force)
        atomic_write(path, self.png() if path.suffix.lower() == ".png" else self.csv().encode())

    def _repr_png_(self) -> bytes | None:
        """For notebooks."""
        return self.png() if find_spec("matplotlib") else None
