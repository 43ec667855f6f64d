"""The saved-run format: an uncompressed zip of `run.json`, `maze.txt` and NumPy arrays.

Reading one runs nothing, and needs no more memory than the file is long.
"""

import io
import json
import math
import os
import zipfile
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.files import atomic_write
from mcterm.learn.settings import Settings
from mcterm.maze.read import MAX_BYTES as MAX_MAZE_BYTES
from mcterm.maze.read import read_maze
from mcterm.maze.write import maze_text
from mcterm.run.source import Source

FORMAT, VERSION = "mcterm run", 1
MAX_BYTES, MAX_HEADER_BYTES, MAX_MEMBERS = 2**31, 2**20, 64
_ZIP = b"PK\x03\x04"


@dataclass(frozen=True)
class Header:
    source: Source
    settings: Settings
    identity: str
    episodes: int
    seconds: float
    has_prior: bool
    changes: list[tuple[int, str]]
    stop: str | None
    # While a trainer keeps the file current, the seconds until its next save.
    heartbeat: float | None = None


def is_run_file(name: str | os.PathLike[str]) -> bool:
    """Whether it begins as a run does. No maze file does, so a damaged run is still known."""
    try:
        if not Path(name).is_file():
            return False
        with Path(name).open("rb") as file:
            return file.read(len(_ZIP)) == _ZIP
    except (OSError, ValueError):
        return False


def write_run(path: Path, header: Header, arrays: Mapping[str, NDArray[Any]]) -> None:
    source = header.source
    fields = {name: value for name, value in vars(header).items() if name != "source"}
    fields |= {"world": source.name, "options": source.options, "settings": asdict(header.settings)}
    try:
        described = json.dumps({"format": FORMAT, "version": VERSION, **fields}, indent=1)
    except TypeError as error:
        raise McTermError(f"cannot save this environment's options: {error}") from None
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("run.json"), described)
        if source.maze is not None:
            archive.writestr(zipfile.ZipInfo("maze.txt"), maze_text(source.maze))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)  # type: ignore[no-untyped-call]
    if buffer.tell() > MAX_BYTES:
        raise McTermError(f"cannot write {path}: the run is over {MAX_BYTES >> 30} GB")
    atomic_write(path, buffer.getvalue())


def read_header(path: Path) -> Header:
    with _opened(path) as archive:
        return _header(archive)


def read_run(path: Path) -> tuple[Header, dict[str, NDArray[Any]]]:
    with _opened(path) as archive:
        header = _header(archive)
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return header, {name.removesuffix(".npy"): _array(archive.read(name)) for name in names}


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        size = path.stat().st_size
        if not is_run_file(path):
            os.close(os.open(path, os.O_RDONLY | os.O_NONBLOCK))  # to learn if it is unreadable
            raise McTermError("this is not a saved run")
        if size > MAX_BYTES:
            raise McTermError(f"it is too large for a saved run, at over {MAX_BYTES >> 30} GB")
        with zipfile.ZipFile(path) as archive:
            members = archive.infolist()
            if "run.json" not in archive.namelist() or len(members) > MAX_MEMBERS:
                raise McTermError("this is a zip file, but not a saved run")
            if any(member.compress_type != zipfile.ZIP_STORED for member in members):
                raise McTermError("it has been repacked with compression, which runs do not use")
            if sum(member.file_size for member in members) > size:
                raise zipfile.BadZipFile
            yield archive
    except McTermError as error:
        raise McTermError(f"{path}: {error}") from None
    except (FileNotFoundError, PermissionError) as error:
        raise McTermError(f"{path}: {error.strerror}") from None
    except Exception:  # zipfile, json and NumPy between them raise a dozen kinds for bad bytes
        raise McTermError(f"{path}: this saved run is damaged or cut short") from None


def _header(archive: zipfile.ZipFile) -> Header:
    fields = json.loads(_member(archive, "run.json", MAX_HEADER_BYTES))
    if fields.get("format") != FORMAT:
        raise McTermError("this is a zip file, but not a saved run")
    if fields["version"] > VERSION:
        raise McTermError(
            f"it was saved by a newer mcterm, in format {fields['version']}; "
            f"this one reads up to {VERSION}"
        )
    maze, options = None, dict(fields["options"])
    if "maze.txt" in archive.namelist():
        maze = read_maze(_member(archive, "maze.txt", MAX_MAZE_BYTES)).maze
        ends = {end: options[end] for end in ("start", "goal") if end in options}
        legend = {"legend": str(options["legend"])} if "legend" in options else {}
        options = legend | {end: (int(row), int(col)) for end, (row, col) in ends.items()}
    numbers = [float(fields["seconds"]), float(fields["heartbeat"] or 0)]
    if not all(0 <= number < math.inf for number in numbers):
        raise ValueError
    return Header(
        source=Source(str(fields["world"]), maze, options),
        settings=Settings().changed(fields["settings"]),
        identity=str(fields["identity"]),
        episodes=int(fields["episodes"]),
        seconds=numbers[0],
        has_prior=bool(fields["has_prior"]),
        changes=[(int(steps), str(what)) for steps, what in fields["changes"]],
        stop=fields["stop"] and str(fields["stop"]),
        heartbeat=numbers[1] or None,
    )


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise McTermError(f"its {name} is too large")
    return archive.read(name)


def _array(data: bytes) -> NDArray[Any]:
    """Unlike `numpy.load`, this allocates nothing on the word of the array's header."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)  # type: ignore[no-untyped-call]
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)  # type: ignore[no-untyped-call]
    flat = np.frombuffer(data[stream.tell() :], dtype)
    return flat.reshape(shape, order="F" if fortran else "C")
