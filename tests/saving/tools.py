"""Comparing runs, and forging their files."""

import hashlib
import io
import json
import re
import sys
import zipfile
import zlib

import numpy as np

MCTERM = [sys.executable, "-m", "mcterm"]


def everything(run):
    """All that a run is, apart from how long it took, in a form that compares bit for bit."""
    arrays = run.learner.arrays() | {"history": run.log.rows}
    tables = {name: (array.shape, array.tobytes()) for name, array in arrays.items()}
    return tables | {"settings": run.settings, "changes": run.changes, "source": run.task.source}


def members_of(path):
    with zipfile.ZipFile(path) as archive:
        return {name: archive.read(name) for name in archive.namelist()}


def pack(path, members, *, reseal=True, compression=zipfile.ZIP_STORED):
    """The seal is made as docs/saved-runs.md says, as anyone could."""
    if reseal:
        sealed = members.keys() - {"seal.txt"}
        lines = sorted(f"{name} {zlib.crc32(members[name]):08x}\n" for name in sealed)
        members = members | {"seal.txt": hashlib.sha256("".join(lines).encode()).hexdigest()}
    with zipfile.ZipFile(path, "w", compression) as archive:
        for name, data in members.items():
            archive.writestr(name, data)
    return path


def npy(array):
    stream = io.BytesIO()
    np.save(stream, array)
    return stream.getvalue()


def with_header(path, *, reseal=True, **fields):
    members = members_of(path)
    members["run.json"] = json.dumps(json.loads(members["run.json"]) | fields).encode()
    return pack(path, members, reseal=reseal)


def with_tables(path, change):
    """`change` is given the arrays by name, and edits them in place."""
    members = members_of(path)
    tables = {n[:-4]: np.load(io.BytesIO(members[n])) for n in members if n.endswith(".npy")}
    change(tables)
    others = {name: data for name, data in members.items() if not name.endswith(".npy")}
    return pack(path, others | {f"{name}.npy": npy(table) for name, table in tables.items()})


def figure_shown(terminal, name):
    """The whole number beside `name` on the screen, or 0."""
    found = re.search(rf"\b{name} +([\d,]+)\s", terminal.text + "\n")
    return int(found[1].replace(",", "")) if found else 0
