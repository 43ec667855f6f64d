"""Searching depth first for new states and for short cuts, by walking."""

from mcterm.learn.compiling.plain import inlined, signed
from mcterm.learn.memory import Episode, Memory, Record, record_type
from mcterm.learn.method import Method
from mcterm.learn.policy import is_unknown
from mcterm.learn.rollout import NO_PAIR
from mcterm.learn.starts.on_foot.ways_in import (
    UNKNOWN_ACTION,
    Ways,
    close_dead_end,
    is_unfinished,
    way_back,
    worth_trying,
)

# For something to try, the robot goes back a few moves, or half as far as it has come. What is
# further is quicker to reach in another episode.
FEW_MOVES = 100

# It has `to_undo` moves to take back, the next of which should lead to `expected`.
# Nothing is tried in a state whose way in costs more than `ceiling`.
SEARCH = record_type("is_trying to_undo expected followed landmark", real="ceiling")


@inlined
def search(
    method: Method,
    memory: Memory,
    ways: Ways,
    course: Record,
    episode: Episode,
    move: int,
    state: int,
    bits: int,
) -> int:
    """Try something here, or go back towards something to try. With neither, NO_PAIR."""
    if move > episode.robot.explores_from:
        last = signed(episode.pairs[move - 1])
        left, action = last // method.actions, last % method.actions
        if ways.way_in[left] // method.actions == state:
            undone = ways.way_in[left] % method.actions
            ways.undo[undone] = action
            if ways.undo[action] == UNKNOWN_ACTION:
                ways.undo[action] = undone
        closed_a_loop = course.is_trying and state != left and ways.way_in[state] != last
        if course.to_undo:
            course.to_undo -= 1
            if state != course.expected:
                course.to_undo = 0
                distrust(method, ways, action)
        elif closed_a_loop and ways.undo[action] != UNKNOWN_ACTION:
            # Stepping back goes on with the search, and may itself be a short cut.
            course.to_undo, course.expected = 1, left
            return signed(state * method.actions + ways.undo[action])

    if ways.cost[state] <= course.ceiling:
        pair = worth_trying(method, ways, memory.q, state, bits)
        if pair != NO_PAIR:
            course.is_trying, course.to_undo, course.followed = True, 0, 0
            return pair
    if course.is_trying and not course.to_undo:
        most = max(FEW_MOVES, move // 2)
        course.to_undo = moves_back(method, memory, ways, course.ceiling, state, most)
    back = way_back(method, ways, state)
    if course.to_undo and back != NO_PAIR:
        close_dead_end(method, ways, state)
        course.expected = ways.way_in[state] // method.actions
        return back
    course.is_trying, course.to_undo = False, 0
    return NO_PAIR


@inlined
def goes_round(course: Record, state: int) -> bool:
    """Whether the greedy moves since the last try have come back on themselves (Brent 1980)."""
    if course.followed and state == course.landmark:
        return True
    course.followed += 1
    if course.followed & (course.followed - 1) == 0:
        course.landmark = state
    return False


@inlined
def distrust(method: Method, ways: Ways, failed: int) -> None:
    for action in range(method.actions):
        if ways.undo[action] == failed:
            ways.undo[action] = UNKNOWN_ACTION


@inlined
def moves_back(
    method: Method, memory: Memory, ways: Ways, ceiling: float, state: int, most: int
) -> int:
    """How far to go back along the way in: to something worth trying, or else to a known return."""
    to_known = -1
    for moves in range(len(ways.way_in)):
        if ways.cost[state] <= ceiling and is_unfinished(method, ways, state):
            return moves
        if to_known < 0 and not is_unknown(memory, state):
            to_known = moves
        if way_back(method, ways, state) == NO_PAIR or 0 <= to_known <= moves - most:
            break
        state = signed(ways.way_in[state]) // method.actions
    return max(to_known, 0)
