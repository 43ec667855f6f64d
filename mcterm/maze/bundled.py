"""The mazes that ship with mcterm."""

from pathlib import Path

TEACHING_ORDER = (
    "open4",
    "dyna",
    "rooms",
    "tempt",
    "cliff",
    "mud",
    "lake",
    "starts",
    "guard",
    "keys",
    "russell",
    "bridge",
    "discount",
    "jumps",
    "windy",
    "racetrack",
    "contest",
    "grid33",
    "loops65",
)


def bundled_mazes() -> dict[str, Path]:
    package = Path(__file__).resolve().parent.parent
    # A wheel carries the folder inside the package; a checkout has it alongside.
    folder = package / "mazes" if (package / "mazes").is_dir() else package.parent / "mazes"
    return {name: folder / f"{name}.txt" for name in TEACHING_ORDER}
