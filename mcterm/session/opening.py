"""What the app is asked to open. Working that out loads neither Textual nor Numba."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from mcterm.errors import McTermError
from mcterm.learn.settings import Settings
from mcterm.learn.user_agent.settings import without_method
from mcterm.maze.load import Reading, SymbolsInDoubt, load_maze
from mcterm.run.source import Source, open_source, refuse_reading_options
from mcterm.session.document import MazeDocument
from mcterm.storage.autosave import Slot, slot_to_resume
from mcterm.storage.runfile import is_run_file, read_header

if TYPE_CHECKING:
    from mcterm.run.run import Run


@dataclass(frozen=True)
class Opening:
    source: Source
    settings: Settings
    document: MazeDocument | None
    run_file: Path | None = None
    edit_first: bool = False
    watching: bool = False
    slot: Slot = field(default_factory=Slot)
    notice: str = ""
    restart_with: Settings | None = None  # to start afresh with, once the saved run is open

    @property
    def is_in_doubt(self) -> bool:
        """Whether the user has yet to say what the symbols in the file mean."""
        return bool(self.source.reading and self.source.reading.doubt)

    def read_as(self, reading: Reading) -> "Opening":
        chosen = self.source.choices(self.settings)
        return _of_reading(str(reading.path), reading, chosen, edit_first=self.edit_first)

    def new_run(self) -> "Run":
        from mcterm.run.run import Run

        return Run(self.source, self.settings)

    def open_run(self) -> "Run":
        from mcterm.storage.saving import load_run

        if self.run_file is None:
            return self.new_run()
        run = load_run(self.run_file)
        run.retune(self.settings)
        return run


def playing(name: str, reading: Mapping[str, Any], chosen: Mapping[str, Any]) -> Opening:
    _refuse_standard_input(name)
    if is_run_file(name):
        refuse_reading_options(reading)
        return _saved(Path(name), chosen)
    try:
        source = open_source(name, **reading)
    except SymbolsInDoubt as doubt:
        return _of_reading(name, doubt.draft, chosen)
    if source.reading is None or source.maze is None:
        return Opening(source, source.settings(chosen), None)
    document = MazeDocument(source.reading)
    return Opening(source, source.settings(chosen), document, edit_first=not source.maze.has_ends)


def editing(name: str, reading: Mapping[str, Any], chosen: Mapping[str, Any]) -> Opening:
    _refuse_standard_input(name)
    if is_run_file(name):
        return replace(playing(name, reading, chosen), edit_first=True)
    options = {
        option: reading[option] for option in ("legend", "start", "goal") if reading.get(option)
    }
    try:
        document = MazeDocument.open(name, **options)
    except SymbolsInDoubt as doubt:
        return _of_reading(name, doubt.draft, chosen, edit_first=True)
    source = Source(name, document.maze, options)
    return Opening(source, source.settings(chosen), document, edit_first=True)


def watching(path: Path) -> Opening:
    return replace(_saved(path, {}), document=None, watching=True)


def resuming(chosen: Mapping[str, Any], slot: Slot | None = None) -> Opening:
    """The run and the edits in `slot`, or of the app that was last closed, cut off or killed."""
    slot, notice = (slot, "") if slot else slot_to_resume()
    slot, is_copy = slot.claim()
    if is_copy:
        notice = "That mcterm is still running, so this is a copy of its autosave"
    if not (slot.run_file or slot.edits):
        raise McTermError("that autosave has just been deleted")
    opening = _saved(slot.run_file, chosen) if slot.run_file else None
    edits = load_maze(str(slot.edits)).maze if slot.edits else None
    maze = edits or (opening.source.maze if opening else None)
    if maze is None:
        assert opening is not None
        return replace(opening, slot=slot, notice=notice)
    document = MazeDocument.recovered(slot.document, maze, is_edited=edits is not None)
    if opening is None:
        source = Source(str(document.path or "untitled"), maze)
        opening = Opening(source, source.settings(chosen), None)
    is_unfinished = edits is not None and (not slot.run_file or edits != opening.source.maze)
    return replace(opening, document=document, slot=slot, edit_first=is_unfinished, notice=notice)


def _of_reading(
    name: str, reading: Reading, chosen: Mapping[str, Any], *, edit_first: bool = False
) -> Opening:
    source = Source(name, reading.maze, reading.options.given, reading)
    return Opening(source, source.settings(chosen), MazeDocument(reading), edit_first=edit_first)


def _saved(path: Path, chosen: Mapping[str, Any]) -> Opening:
    header = read_header(path)
    document = MazeDocument(header.source.maze) if header.source.maze else None
    source, settings = header.source, header.settings
    if "agent" not in chosen:
        return Opening(source, settings.changed(chosen), document, path)
    afresh = source.settings(without_method(source.choices(settings)) | dict(chosen))
    return Opening(source, settings, document, path, restart_with=afresh)


def _refuse_standard_input(name: str) -> None:
    if name == "-":
        raise McTermError(
            "the app needs standard input for keys; mcterm train - reads a maze from it"
        )
