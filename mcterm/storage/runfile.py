"""The saved-run format: an uncompressed zip of `run.json`, `maze.txt` and NumPy arrays.

Reading one runs nothing, and needs little more memory than the file is long.
"""

import hashlib
import io
import json
import os
import stat
import struct
import sys
import zipfile
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError, printable
from mcterm.files import atomic_write
from mcterm.learn.agent_choice import AgentChoice
from mcterm.learn.settings import Settings
from mcterm.maze.read import MAX_BYTES as MAX_MAZE_BYTES
from mcterm.maze.read import read_maze
from mcterm.maze.write import maze_text
from mcterm.run.source import Source, is_gymnasium_id
from mcterm.storage import format_1

FORMAT, VERSION = "mcterm run", 2
MAX_BYTES, MAX_HEADER_BYTES, MAX_LIST_BYTES = 2**31, 2**20, 2**14
_ZIP, _ZIP_END, _ZIP64_END = b"PK\x03\x04", b"PK\x05\x06", b"PK\x06\x07"
# The last two records of a zip: the mark of each, and the length of the list of members.
_ENDING = struct.Struct("<4s16x4s8xI6x")
_FOREIGN = "this is a zip file, but not a saved run"


@dataclass(frozen=True)
class Header:
    source: Source
    settings: Settings
    identity: str
    episodes: int = 0
    steps: int = 0
    seconds: float = 0.0
    has_prior: bool = False
    changes: Sequence[tuple[int, str]] = ()
    stop: str | None = None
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
    """A run that has not begun needs no arrays."""
    source = header.source
    if source.env is not None and not is_gymnasium_id(source.name):
        raise McTermError(
            f"a run on {source.name} cannot be saved, since no id could make it again; "
            "register it with gymnasium.register, and train on the id"
        )
    fields = {name: value for name, value in vars(header).items() if name != "source"}
    fields |= {"world": source.name, "options": source.options, "settings": asdict(header.settings)}
    try:
        described = json.dumps({"format": FORMAT, "version": VERSION, **fields}, indent=1)
    except TypeError as error:
        raise McTermError(f"cannot save this environment's options: {error}") from None
    if len(described) > MAX_HEADER_BYTES:
        raise McTermError("cannot save this environment's options: they are too long")
    if sum(array.nbytes for array in arrays.values()) > MAX_BYTES - 2 * MAX_MAZE_BYTES:
        raise McTermError(f"cannot write {path}: the run is too large, at about 2 GB or more")
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        archive.writestr(zipfile.ZipInfo("run.json"), described)
        if source.maze is not None:
            archive.writestr(zipfile.ZipInfo("maze.txt"), maze_text(source.maze))
        for name, array in arrays.items():
            with archive.open(zipfile.ZipInfo(f"{name}.npy"), "w") as member:
                np.lib.format.write_array(member, array, (1, 0), allow_pickle=False)
        archive.writestr(zipfile.ZipInfo("seal.txt"), _seal(archive))
    atomic_write(path, buffer.getvalue())


def read_header(path: Path, *, only_to_describe: bool = False) -> Header:
    """With `only_to_describe`, its environment need not be one that may be made here."""
    with _opened(path) as archive:
        return _header(archive, only_to_describe)


def read_run(path: Path) -> tuple[Header, dict[str, NDArray[Any]]]:
    with _opened(path) as archive:
        header = _header(archive)
        names = [name for name in archive.namelist() if name.endswith(".npy")]
        return header, {name.removesuffix(".npy"): _array(archive.read(name)) for name in names}


@contextmanager
def _opened(path: Path) -> Iterator[zipfile.ZipFile]:
    try:
        if not stat.S_ISREG(path.stat().st_mode):
            raise McTermError("this is not a saved run")
        # Opened just once, because a trainer may put a new file in its place at any moment.
        with path.open("rb") as file, _archive(file) as archive:
            yield archive
    except McTermError as error:
        raise McTermError(f"{path}: {error}") from None
    except (FileNotFoundError, NotADirectoryError, PermissionError) as error:
        raise McTermError(f"{path}: {error.strerror}") from None
    except Exception:  # zipfile, json and NumPy between them raise a dozen kinds for bad bytes
        raise McTermError(f"{path}: this saved run is damaged or cut short") from None


def _archive(file: BinaryIO) -> zipfile.ZipFile:
    size = os.fstat(file.fileno()).st_size
    if file.read(len(_ZIP)) != _ZIP:
        raise McTermError("this is not a saved run")
    if size > MAX_BYTES:
        raise McTermError(f"it is too large for a saved run, at over {MAX_BYTES >> 30} GB")
    # zipfile reads the whole list of members first, and a list of millions takes a minute.
    file.seek(-_ENDING.size, os.SEEK_END)
    zip64, end, list_length = _ENDING.unpack(file.read(_ENDING.size))
    if end != _ZIP_END:
        raise zipfile.BadZipFile
    if zip64 == _ZIP64_END or list_length > MAX_LIST_BYTES:
        raise McTermError(_FOREIGN)
    archive = zipfile.ZipFile(file)
    if "run.json" not in archive.namelist():
        raise McTermError(_FOREIGN)
    if any(member.compress_type != zipfile.ZIP_STORED for member in archive.infolist()):
        raise McTermError("it has been repacked with compression, which runs do not use")
    if sum(max(each.file_size, each.compress_size) for each in archive.infolist()) > size:
        raise zipfile.BadZipFile
    return archive


def _seal(archive: zipfile.ZipFile) -> bytes:
    """A zip tool renews the CRC of a member that it changes. This ties the CRCs together."""
    members = (each for each in archive.infolist() if each.filename != "seal.txt")
    lines = sorted(f"{member.filename} {member.CRC:08x}\n" for member in members)
    return hashlib.sha256("".join(lines).encode()).hexdigest().encode()


def _header(archive: zipfile.ZipFile, only_to_describe: bool = False) -> Header:
    fields = json.loads(_member(archive, "run.json", MAX_HEADER_BYTES))
    if fields.get("format") != FORMAT:
        raise McTermError(_FOREIGN)
    if fields["version"] > VERSION:
        raise McTermError(
            f"it was saved by a newer mcterm, in format {fields['version']}; "
            f"this one reads up to {VERSION}"
        )
    if "seal.txt" not in archive.namelist() or _member(archive, "seal.txt", 64) != _seal(archive):
        raise McTermError("it has been altered since it was saved")
    changes = [(int(steps), printable(str(what))) for steps, what in fields["changes"]]
    numbers = [float(fields["seconds"]), float(fields["heartbeat"] or 0)]
    if not all(0 <= number < 2**63 for number in numbers + [steps for steps, _ in changes]):
        raise ValueError
    source = _source(archive, str(fields["world"]), dict(fields["options"]))
    if source.maze is None and not only_to_describe:
        _refuse_to_import(source.name)
    saved = {**fields["settings"]}
    if saved.get("agent") is not None:  # only its name: the file is neither read nor run
        saved["agent"] = AgentChoice.named(str(saved["agent"]) or "?")
    settings = Settings().changed(saved)
    if fields["version"] == 1:
        sizes = {member.filename: member.file_size for member in archive.infolist()}
        settings = format_1.settings(source, settings, sizes)
    return Header(
        source=source,
        settings=settings,
        identity=str(fields["identity"]),
        episodes=int(fields["episodes"]),
        steps=int(fields["steps"]),
        seconds=numbers[0],
        has_prior=bool(fields["has_prior"]),
        changes=changes,
        stop=str(fields["stop"]) if fields["stop"] else None,
        heartbeat=numbers[1] or None,
    )


def _source(archive: zipfile.ZipFile, name: str, options: dict[str, Any]) -> Source:
    if "maze.txt" not in archive.namelist():
        options.pop("render_mode", None)  # It would start a graphics library, and teaches nothing.
        return Source(name, None, options)
    maze = read_maze(_member(archive, "maze.txt", MAX_MAZE_BYTES)).maze
    return Source(name, maze, maze_options(options))


def maze_options(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The options that a maze was read with, from JSON."""
    ends = {end: fields[end] for end in ("start", "goal") if end in fields}
    legend = {"legend": str(fields["legend"])} if "legend" in fields else {}
    return legend | {end: (int(row), int(col)) for end, (row, col) in ends.items()}


def _refuse_to_import(name: str) -> None:
    """Gymnasium imports the module in `module:Id`, and only the user may ask for that."""
    from mcterm.world.environment import is_registered, well_known_package

    module, colon, env_id = name.rpartition(":")
    if well_known_package(name) or (module and module == os.environ.get("MCTERM_IMPORT")):
        return
    if colon and module not in sys.modules:
        raise McTermError(
            f"it is a run on {name}, and opening a run imports nothing; "
            "if you trust that module, put its name in MCTERM_IMPORT"
        )
    if not is_registered(env_id):
        raise McTermError(f"it is a run on {name}, which is not registered")


def _member(archive: zipfile.ZipFile, name: str, limit: int) -> bytes:
    if archive.getinfo(name).file_size > limit:
        raise McTermError(f"its {name} is too large")
    return archive.read(name)


def _array(data: bytes) -> NDArray[Any]:
    """Unlike `numpy.load`, this allocates nothing on the word of the array's header."""
    stream = io.BytesIO(data)
    np.lib.format.read_magic(stream)
    shape, fortran, dtype = np.lib.format.read_array_header_1_0(stream)
    flat = np.frombuffer(data, dtype, offset=stream.tell())
    return flat.reshape(shape, order="F" if fortran else "C").copy()  # writable
