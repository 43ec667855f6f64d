"""What a grid's symbols mean, judged from its whole alphabet.

A symbol gets a meaning only where the family's conventions leave no doubt. The user is asked
about the rest.
"""

from collections.abc import Mapping

from mcterm.maze.formats.legend import Legend, Meanings
from mcterm.maze.model import SYMBOLS, Tile

Counts = Mapping[str, int]

# In order of trust: where several occur, the first is the wall and the others are in doubt.
WALLS = "#█▓■⬛%@XxWw*"
FLOORS = ".·⬜-_"
MARKERS = "SGEABF"
OURS: Meanings = {" ": Tile.FLOOR} | {
    symbol: Tile(tile) for tile, char in enumerate(SYMBOLS) for symbol in (char, char.lower())
}
_HAZARDS = (Tile.PIT, Tile.CLIFF, Tile.GUARD)
_PAIRS = ("SG", "SE", "AB", "SF", "AG")


def choose(counts: Counts) -> tuple[str, Meanings]:
    """The family of a block or digit grid, and the meanings that are sure."""
    letters = {symbol.upper() for symbol in counts}
    walls = [symbol for symbol in WALLS if symbol in counts]
    digits = sum(counts.get(digit, 0) for digit in "01")
    if digits > sum(counts[wall] for wall in walls) and ("1" in counts or not walls):
        return "digits", _digits(counts)
    if "F" in letters and letters <= set("SFHG#") and (letters & set("HG") or not walls):
        return "frozenlake", OURS | {"F": Tile.FLOOR, "f": Tile.FLOOR}
    if walls[:1] == ["%"] and not letters & set("SAE"):
        return "pacman", _pacman(counts, "%")
    if walls and {"P", ".", " "} <= letters and not letters & set(MARKERS):
        return "pacman", _pacman(counts, walls[0])

    meanings = dict.fromkeys(walls[:1], Tile.WALL) | markers(counts)
    floors = [symbol for symbol in FLOORS if symbol in counts][:1]
    if " " in counts:
        # Dots among spaces are floor too, or a drawn solution. Dashes may well be walls.
        floors = [" ", ".", "·"]
    elif walls and not floors:
        floors = [symbol for symbol in "0Oo" if symbol in counts][:1]
    return "block", meanings | dict.fromkeys(floors, Tile.FLOOR)


def payoffs(counts: Counts, numbers: Mapping[str, float]) -> Meanings:
    """A grid such as `0 0 5/0 X -5/S 0 0`, where a number is an exit. Otherwise nothing."""
    exits = {symbol: Tile.EXIT for symbol, value in numbers.items() if value}
    others = counts.keys() - exits.keys()
    walls, floors = others & set("#XxWw█"), others & set("0._- ")
    if not exits or not floors or len(walls) > 1 or others - walls - floors - set("Ss"):
        return {}
    has_start, has_loss = bool(others & set("Ss")), min(numbers.values()) < 0
    # With nothing else to be the wall, a number that fills many cells may be.
    few = sum(counts[symbol] for symbol in exits) <= max(2, sum(counts.values()) // 8)
    usual_digits = exits.keys() <= set("1234")
    if walls and not usual_digits:
        sure = has_start or has_loss
    else:
        sure = has_start and has_loss and few and max(numbers.values()) > 0
    if not sure:
        return {}
    plain = dict.fromkeys(walls, Tile.WALL) | dict.fromkeys(floors, Tile.FLOOR)
    return exits | plain | dict.fromkeys("Ss", Tile.START)


def markers(counts: Counts) -> Meanings:
    """The start, goal and hazard letters, in either case."""
    letters = {symbol.upper() for symbol in counts}
    # A whole pair settles it. Failing that, one half of a pair may stand alone.
    pair = next((pair for pair in _PAIRS if letters >= set(pair)), None)
    if not pair:
        pair = "SG" if "S" in letters else next((p for p in _PAIRS if letters & set(p)), "SG")
    meanings = {pair[0]: Tile.START, pair[1]: Tile.GOAL}
    # Elsewhere M is a mouse and C its cheese, so our own tiles need our own markers beside them.
    if pair == "SG":
        hazards = "HC~M" if letters >= set(pair) else "H~" if letters & set(pair) else ""
        meanings |= {char: OURS[char] for char in hazards}
    return meanings | {char.lower(): tile for char, tile in meanings.items()}


def _digits(counts: Counts) -> Meanings:
    bits = {"0": Tile.FLOOR, "1": Tile.WALL}
    if " " in counts and not bits.keys() <= counts.keys():
        # Blank cells are the floor, so 0 is not.
        bits = {" ": Tile.FLOOR, "1": Tile.WALL}
    ends = (Tile.START, Tile.GOAL)
    lettered: Meanings = {s: tile for s, tile in markers(counts).items() if tile in ends}
    if Tile.START not in (lettered.get(symbol) for symbol in counts):
        # PointMaze: R is where the agent is reset, and C a cell that either end may be put in.
        lettered |= dict.fromkeys("Rr", Tile.START) | dict.fromkeys("Cc", Tile.FLOOR)
    if lettered.keys() & counts.keys():
        # Where letters mark the ends, the digits above 1 mean something else.
        return bits | lettered
    meanings = bits | {"2": Tile.START, "3": Tile.GOAL, "4": Tile.PIT}
    if "3" not in counts and counts.get("2", 0) > 1:
        # Both ends, several exits or a drawn solution: anything but a start.
        del meanings["2"]
    if not {"2", "3"} <= counts.keys():
        del meanings["4"]
    return meanings


def _pacman(counts: Counts, wall: str) -> Meanings:
    # Ghosts (G, 1 to 4) and capsules (o) stand on plain floor.
    meanings = dict.fromkeys(" oG1234" if "P" in counts else " ", Tile.FLOOR)
    food = Tile.GOAL if " " in counts or "P" in counts else Tile.FLOOR
    return meanings | {wall: Tile.WALL, "P": Tile.START, "p": Tile.START, ".": food}


def contested(counts: Counts, meanings: Meanings, legend: Legend) -> set[str]:
    """Symbols whose usual meaning the rest of the alphabet puts in doubt."""
    told = legend.meanings(counts)
    present = {s: tile for s, tile in (meanings | told).items() if s in counts}
    tiles = set(present.values())
    # Beside our own S and G, a letter is no longer strange once the user has explained it.
    known = present if {symbol.upper() for symbol in counts} >= set("SG") else meanings
    strange = {symbol.upper() for symbol in counts if symbol.isalpha() and symbol not in known}
    walls = {symbol for symbol, tile in present.items() if tile == Tile.WALL} - set("#█▓■⬛1")
    doubts = set()
    if strange or (walls and Tile.FLOOR not in tiles):
        # An author with letters of their own may well mean C for a corridor and M for a monster.
        doubts |= {s for s, tile in present.items() if s.isalpha() and tile in _HAZARDS}
    # The same letter large and small is often a door and its key.
    doubts |= {s for s in present if s in "AaBb" and s.swapcase() in counts}
    if counts.keys() & set("#Xx") - present.keys() and counts.get("1", 0) <= 3:
        # Beside another wall, a rare 1 may be an exit's payoff.
        doubts |= present.keys() & {"1"}
    if "E" in strange or any(told.get(s) == Tile.GOAL for s in "Ee" if s not in meanings):
        # Beside an exit, G is often gold.
        doubts |= present.keys() & set("Gg")
    if not tiles >= {Tile.START, Tile.GOAL}:
        # A lone X or @ may be the end that is missing.
        doubts |= {symbol for symbol in walls if counts[symbol] == 1}
    return doubts
