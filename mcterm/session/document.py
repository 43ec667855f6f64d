"""The maze being worked on, and its relation to a file."""

import stat
from collections.abc import Callable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import Any, Literal, NamedTuple

from mcterm.errors import McTermError, printable
from mcterm.files import atomic_write
from mcterm.maze.bundled import bundled_mazes
from mcterm.maze.edit import History, blank
from mcterm.maze.load import Reading, fingerprint, load_maze
from mcterm.maze.model import Maze, Tile
from mcterm.maze.write import maze_text
from mcterm.run.source import Source
from mcterm.storage.runfile import maze_options

NEW_SIZE = (11, 15)
# No maze file is this large, so one that is need not be read to know that it has changed.
_HUGE = 256 << 20


class News(NamedTuple):
    """What `poll` found. Only after "reloaded" is the maze a different one."""

    kind: Literal["reloaded", "broken", "conflict"]
    message: str


class _Stamp(NamedTuple):
    regular: bool
    size: int
    identity: tuple[int, ...]


def _stamp(path: Path) -> _Stamp | None:
    try:
        found = path.stat()
    except OSError:
        return None
    identity = found.st_dev, found.st_ino, found.st_mtime_ns, found.st_ctime_ns
    return _Stamp(stat.S_ISREG(found.st_mode), found.st_size, identity)


class MazeDocument:
    """One maze for the life of the app, shared by the playground and the editor.

    `source` is a `Reading`, or a maze that is in no file yet, with the `path` to save it to if
    there is one. Use `open` for a name.
    """

    def __init__(self, source: Reading | Maze, path: Path | None = None) -> None:
        self.reading = source if isinstance(source, Reading) else None
        self.path = self.reading.path if self.reading else path
        self._is_edited = self._is_deleted = False
        self._was_on_disk = self.reading is not None
        # Why the maze is not the one in the file, for as long as that lasts.
        self.warning = ""
        # Each is called after anything about the document changes.
        self.watchers: list[Callable[[], object]] = []
        self._clean = source.maze if isinstance(source, Reading) else source
        self._history = History(self._clean)
        # The file as `poll` last saw it. It may have changed since it was read, so begin unsure.
        self._seen: _Stamp | Literal["unsure"] | None = "unsure"
        self._held_back = False
        self._written = False

    @classmethod
    def open(cls, name: str, **options: Any) -> "MazeDocument":
        """As `load_maze`, except that a missing or empty file begins as an empty room."""
        try:
            return cls(load_maze(name, **options))
        except McTermError:
            found = _stamp(Path(name))
            bundled = name.removesuffix(".txt") in bundled_mazes()
            if name == "-" or (found.size or not found.regular if found else bundled):
                raise
            return cls(blank(*NEW_SIZE), Path(name))

    @classmethod
    def recovered(cls, facts: Mapping[str, Any], maze: Maze, *, is_edited: bool) -> "MazeDocument":
        """A document whose `facts` were autosaved. `maze` stands in if its file cannot be read."""
        path = Path(facts["path"]) if isinstance(facts.get("path"), str) else None
        try:
            if path is None or not path.is_file():  # A pipe cannot be read a second time.
                raise FileNotFoundError
            document = cls(load_maze(str(path), **maze_options(facts["options"])))
        except (McTermError, OSError, LookupError, TypeError, ValueError):
            document = cls(blank(*NEW_SIZE) if is_edited else maze, path)
            document._was_on_disk = bool(facts.get("read"))
        if is_edited:
            document.restore(maze, facts)
        return document

    def restore(self, maze: Maze, facts: Mapping[str, Any]) -> None:
        """Take up autosaved edits, with the `facts` of the document that they were made in."""
        self.change(maze)
        if self.reading:
            # So that saving asks first if the file has changed in the meantime.
            self.reading = replace(self.reading, fingerprint=str(facts.get("read")))
            self._seen = "unsure"

    @property
    def dirty(self) -> bool:
        """Whether the maze would be lost without a save."""
        return self._is_edited or self._is_deleted

    @property
    def why_dirty(self) -> str:
        if self._is_deleted:
            return f"{self.name} has been deleted, and this is the only copy of the maze."
        return f"{self.name} has edits that are not saved."

    @property
    def facts(self) -> dict[str, Any]:
        return {
            "path": self.path and str(self.path.absolute()),
            "options": self._options,
            "read": self.reading and self.reading.fingerprint,
        }

    def as_source(self, name: str, maze: Maze) -> Source:
        """`name` is what it was opened as, which holds until it is saved."""
        return Source(str(self.path) if self._written else name, maze, self._options)

    @property
    def _options(self) -> dict[str, Any]:
        return self.reading.options.given if self.reading else {}

    @property
    def maze(self) -> Maze:
        return self._history.maze

    @property
    def name(self) -> str:
        """The file's name, safe to show."""
        return printable(self.path.name) if self.path else "untitled"

    def change(self, maze: Maze, *, amend: bool = False) -> bool:
        """Make an edit. With `amend`, one undo takes back both it and the edit before."""
        return self._history.change(maze, amend=amend) and self._changed()

    def undo(self) -> bool:
        return self._history.undo() and self._changed()

    def redo(self) -> bool:
        return self._history.redo() and self._changed()

    def overwrite_risk(self, path: Path | None = None) -> str | None:
        """What saving to `path`, or to the document's own file, would destroy. Ask before it."""
        path = path or self.path
        found = _stamp(path) if path else None
        if path is None or found is None or (found.regular and not found.size):
            return None
        name = printable(path.name)
        own = self.path is not None and path.resolve() == self.path.resolve()
        if path.resolve() in bundled_mazes().values() and not (own and self._written):
            return f"{name} is one of the mazes that come with mcterm."
        if not own or self.reading is None:
            return f"{name} already exists."
        if not self._file_is_as_read(found):
            return f"{name} has changed on disk since it was read."
        if not self.reading.native:
            return f"{name} is not written the way mcterm writes; saving changes its format."
        if self.reading.options.start or self.reading.options.goal:
            return f"Saving puts the start or goal from the command line into {name}."
        return None

    def save(self, path: Path | None = None) -> None:
        """Write the maze, whatever is there. If it raises McTermError, nothing has changed."""
        path = path or self.path
        if path is None:
            raise McTermError("this maze has no file name yet")
        data = maze_text(self.maze).encode()
        atomic_write(path, data)
        self.path, self._written = path, True
        # With no options: they are now written into the file, and would fight later edits to it.
        self._adopt(Reading(self.maze, "mcterm", True, (), fingerprint(data), path))

    def poll(self) -> News | None:
        """Catch up with the file. One `stat` if it is unchanged; each change is reported once."""
        if self.path is None:
            return None
        found = _stamp(self.path)
        # Edits that are undone during a conflict may yet be redone, which a reload would prevent.
        has_edits = self._is_edited or (self._held_back and self._history.can_redo)
        if found == self._seen and (has_edits or not self._held_back):
            return None
        self._seen, self._held_back = found, False
        self._is_deleted = found is None and self._was_on_disk
        if found is None:
            # An editor that saves by renaming leaves no file for a moment, so this is no news.
            self._warn(f"{self.name} is no longer on disk" if self._is_deleted else "")
        elif not found.regular or self._file_is_as_read(found):
            self._warn("")
        elif has_edits:
            self._held_back = True
            self._warn(f"{self.name} changed on disk; your unsaved edits are kept")
            return News("conflict", self.warning)
        else:
            try:
                self._reload()
            except McTermError as error:
                self._warn(f"{error}; keeping the last good maze")
                return News("broken", self.warning)
            return News("reloaded", f"Reloaded {self.name}")
        return None

    def revert(self) -> None:
        """Take the file's maze in place of the edits, which undo brings back."""
        self._take(self._read())

    @property
    def can_read_again(self) -> bool:
        """Whether its file leaves room for another reading."""
        return bool(self.reading and self.reading.data and not self.reading.is_versioned)

    def read_as(self, reading: Reading) -> None:
        """Take another reading of the file in place of the maze, which undo brings back."""
        self._written |= reading.path != self.path
        self.path = reading.path
        self._take(reading)

    def _reload(self) -> None:
        reading = self._read()
        # The first half of a maze is often a maze too, but seldom has both its ends.
        for tile in (Tile.START, Tile.GOAL):
            if (
                self.reading
                and tile.value in self.maze.tiles
                and tile.value not in reading.maze.tiles
            ):
                raise McTermError(f"{self.name} has no {tile.name.lower()}")
        self._take(reading)

    def _read(self) -> Reading:
        # A bare name that has gone from the folder would be taken for a bundled maze's.
        if self.path is None or _stamp(self.path) is None:
            raise McTermError(f"{self.name} is not on disk")
        return load_maze(str(self.path), **self._options)

    def _take(self, reading: Reading) -> None:
        self._history.change(reading.maze)
        self._adopt(reading)

    def _adopt(self, reading: Reading) -> None:
        self.reading, self._clean = reading, reading.maze
        self._seen, self._held_back, self.warning = "unsure", False, ""
        self._was_on_disk, self._is_deleted = True, False
        self._changed()

    def _file_is_as_read(self, found: _Stamp) -> bool:
        if self.path is None or not found.regular or found.size > _HUGE:
            return False
        if self.reading is None:
            return not found.size
        try:
            return fingerprint(self.path.read_bytes()) == self.reading.fingerprint
        except OSError:
            return False

    def _warn(self, warning: str) -> None:
        if warning != self.warning:
            self.warning = warning
            self._changed()

    def _changed(self) -> bool:
        self._is_edited = self.maze != self._clean
        for watcher in self.watchers:
            watcher()
        return True
