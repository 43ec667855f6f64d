"""What there is to open: work to resume, the user's files, and the worlds that come with mcterm."""

import os
import random
import time
from collections.abc import Callable, Mapping
from contextlib import suppress
from dataclasses import dataclass, field
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any, NamedTuple

from mcterm.errors import McTermError
from mcterm.maze.bundled import bundled_mazes
from mcterm.maze.edit import blank
from mcterm.maze.load import load_maze
from mcterm.maze.model import Maze
from mcterm.run.source import Source
from mcterm.session.document import NEW_SIZE, MazeDocument
from mcterm.session.opening import Opening, playing, resuming
from mcterm.storage.autosave import Mark, Slot, saved_work, slot_to_resume
from mcterm.storage.runfile import read_header
from mcterm.words import brief, count

_GYMNASIUM = {
    "Blackjack-v1": "Sutton and Barto's card game, with its exact answer.",
    "FrozenLake8x8-v1": "Slippery ice, where two moves in three go sideways.",
    "Taxi-v4": "Fetch a passenger, and drive to the right hotel.",
    "CartPole-v1": "Balance a pole. Its observations are numbers, cut into buckets.",
}
_SUFFIXES = {".txt", ".maze", ".map", ".lay", ".csv", ".npy", ".num", ".maz", ".run"}
_SUFFIXES |= {".png", ".gif"}
_MOST_FILES, _MOST_LOOKED_AT, _LARGEST_PREVIEW = 200, 20_000, 1_000_000


class Preview(NamedTuple):
    title: str
    about: str
    opening: Opening | None = None  # to demonstrate. Nothing is ever saved from it


class Entry(NamedTuple):
    label: str
    # A name for `Catalogue.named`, or else the way to open it.
    choice: str | Callable[[], Opening]
    preview: Callable[[], Preview]  # It may take a moment, or raise McTermError.
    note: str = ""


@dataclass(frozen=True)
class Catalogue:
    """`reading` and `chosen` are the command line's options, for whatever is opened."""

    reading: Mapping[str, Any] = field(default_factory=dict)
    chosen: Mapping[str, Any] = field(default_factory=dict)

    def named(self, name: str) -> Opening:
        return playing(name, self.reading, self.chosen)

    def bundled(self) -> dict[str, Entry]:
        # A file of the same name in this folder would win over a bundled maze.
        return {
            name: self._file(str(path) if os.path.lexists(name) else name, name)
            for name, path in bundled_mazes().items()
        }

    def files(self) -> list[Entry]:
        """Those in this folder, newest first."""
        ages = {}
        with suppress(OSError), os.scandir() as folder:
            for found in islice(folder, _MOST_LOOKED_AT):
                with suppress(OSError):
                    if Path(found.name).suffix.lower() in _SUFFIXES and found.is_file():
                        ages[found.name] = -found.stat().st_mtime
        return [self._file(name, name) for name in sorted(ages, key=ages.__getitem__)[:_MOST_FILES]]

    def environments(self) -> list[Entry]:
        def preview(name: str) -> Preview:
            return Preview(name, _GYMNASIUM[name], self.named(name))

        return [Entry(name, name, partial(preview, name)) for name in _GYMNASIUM]

    def random_maze(self, rows: int, cols: int) -> Entry:
        seed = random.randrange(10_000)

        def make() -> Opening:
            from mcterm.maze.generate import KINDS, generate

            maze = generate(KINDS[seed % len(KINDS)], rows, cols, loops=0.1, seed=seed)
            return self._unsaved("random", maze)

        about = "A new one each time that you come here. Once it is open, ctrl+s saves it."
        return Entry("A random maze", make, lambda: Preview("A random maze", about, make()))

    def drawing(self) -> Entry:
        def make() -> Opening:
            return self._unsaved("untitled", blank(*NEW_SIZE), edit_first=True)

        about = "Begin with an empty room. Add walls, pits and mud with the mouse or the keys."
        return Entry("Draw a maze", make, lambda: Preview("Draw a maze", about, make()))

    def latest_work(self) -> Entry | None:
        """What `--resume` would give."""
        with suppress(McTermError):
            return self._work(slot_to_resume()[0])._replace(label="Resume")
        return None

    def earlier_work(self, own: Slot | None) -> list[Entry]:
        """All but this app's `own`, with each state of a run only once."""
        entries: dict[object, Entry] = {}
        for slot in saved_work():
            with suppress(McTermError):
                header = read_header(slot.run_file) if slot.run_file else None
                name = header.source.name if header else slot.maze_file or "untitled"
                run: object = slot.folder
                if header and not slot.edits:
                    run = header.identity, len(header.changes)
                if own is None or slot.folder != own.folder:
                    entry = self._work(slot)._replace(label=Path(name).name)
                    entries.setdefault(run, entry._replace(note=_briefly(slot.saved_at)))
        return list(entries.values())

    def _file(self, name: str, label: str) -> Entry:
        def preview() -> Preview:
            if os.path.isfile(name) and Path(name).stat().st_size > _LARGEST_PREVIEW:  # noqa: PTH113
                return Preview(label, "Too large for a preview. Enter opens it.")
            opening = self.named(name)
            maze = opening.source.maze
            if opening.run_file or maze is None:
                # An environment's id can import a module, which a mere look must not do.
                about = f"A saved run on {opening.source.title}."
                return Preview(label, about, opening if maze else None)
            if opening.is_in_doubt:
                return Preview(label, "Enter shows it, and asks what its symbols mean.")
            about = maze.about or " ".join(line.strip() for line in maze.comments)
            return Preview(maze.title or label, about or f"{maze.rows}×{maze.cols} cells", opening)

        return Entry(label, name, preview)

    def _work(self, slot: Slot) -> Entry:
        def preview() -> Preview:
            ending = "Cut off" if not slot.has(Mark.CLOSED) else "Closed"
            ending = "Set aside before a change" if slot.has(Mark.REPLACED) else ending
            about = f"{ending} {ago(slot.saved_at)}"
            if edits := slot.edits:
                title = Path(slot.maze_file or "untitled").name
                opening = self._unsaved(title, load_maze(str(edits)).maze)
                return Preview(title, f"{about}, with unsaved edits.", opening)
            if slot.run_file is None:
                raise McTermError("this autosave has just been deleted")
            header, shown = read_header(slot.run_file), self._file(str(slot.run_file), "").preview()
            about += f", after {count(header.episodes, 'episode')} and {brief(header.steps)} steps."
            return Preview(header.source.title, about, shown.opening)

        return Entry("", lambda: resuming({}, slot), preview)

    def _unsaved(self, name: str, maze: Maze, *, edit_first: bool = False) -> Opening:
        source = Source(name, maze)
        settings = source.settings(self.chosen)
        return Opening(source, settings, MazeDocument(maze), edit_first=edit_first)


def _age(moment: float) -> tuple[int, str]:
    seconds = time.time() - moment
    units = ((86_400, "day"), (3600, "hour"), (60, "minute"))
    return next(((int(seconds // size), unit) for size, unit in units if seconds >= size), (0, ""))


def ago(moment: float) -> str:
    number, unit = _age(moment)
    return f"{count(number, unit)} ago" if number else "a moment ago"


def _briefly(moment: float) -> str:
    number, unit = _age(moment)
    return f"{number} {'min' if unit == 'minute' else unit[0]}" if number else "now"
