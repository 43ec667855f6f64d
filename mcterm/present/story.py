"""What the robot is doing and how well, in a sentence that fits a line of a small terminal."""

import math
from typing import TYPE_CHECKING

import numpy as np

from mcterm.words import brief, count, figure

if TYPE_CHECKING:
    from mcterm.learn.memory import Played
    from mcterm.run.snapshot import Snapshot

# What an episode is for, by its `activity`.
_ACTIVITIES = {
    "returning": "It goes back to try other moves.",
    "checking": "It checks old moves again.",
    "following": "It follows its best route.",
    "placed": "It is put down at ◎ to practise.",
}
_RECENT_EPISODES = 20


def story(snapshot: "Snapshot", walk: "Played | None" = None, room: int = 200) -> str:
    """`walk` is the episode on screen, if it can be followed. `room` is in characters."""
    if snapshot.is_optimal:
        return _solved(snapshot)
    if _plans(snapshot):
        done = count(snapshot.totals.episodes, snapshot.units[1])
        return f"It plans from the rules, without walking. {done} so far."
    if snapshot.optimum is None:
        return _without_referee(snapshot)
    if snapshot.optimum.success == 0 or not snapshot.task.world.can_repeat:
        return _by_return(snapshot)
    if not snapshot.totals.wins:
        return _lost(snapshot)
    table = snapshot.task.world.table
    standing = _by_route(snapshot) if table and table.deterministic else _by_chance(snapshot)
    both = f"{standing} {_activity(snapshot, walk)}"
    return both if len(both) <= room else standing


def _edited(snapshot: "Snapshot") -> bool:
    return bool(snapshot.changes) and "edited" in snapshot.changes[-1].what


def _plans(snapshot: "Snapshot") -> bool:
    return snapshot.units[1] != "episode"


def _percent(share: float) -> str:
    """Nearly always is not always."""
    return f"{share:.1%}" if 0.99 < share < 0.9995 else f"{share:.0%}"


def _many(number: int, noun: str) -> str:
    return count(number, noun) if number < 1000 else f"{brief(number)} {noun}s"


def _solved(snapshot: "Snapshot") -> str:
    rows, optimum, table = snapshot.history, snapshot.optimum, snapshot.task.world.table
    assert optimum is not None and table is not None
    verb, effort = "Solved again" if snapshot.changes else "Solved", ""
    if snapshot.solved_at is not None:
        since = snapshot.changes[-1].steps if snapshot.changes else 0
        before, then = (rows["episodes"][rows["steps"] <= at] for at in (since, snapshot.solved_at))
        episodes = int(then[-1] - (before[-1] if len(before) else 0))
        effort = f" in {_many(episodes, snapshot.units[1])}"
    if optimum.success == 0:
        found = f"no policy earns more than {figure(optimum.mean_return, 3)}"
        if table.wins:
            found = "these rewards make it best to miss the goal"
    elif table.deterministic and len(table.starts) == 1 and snapshot.route:
        moves = snapshot.route.moves
        kind = "shortest" if moves == snapshot.task.shortest else "best"
        found = f"it takes the {kind} route, {count(moves, 'move')}"
    elif table.deterministic:
        found = "it takes the best route from every start"
    elif optimum.success < 0.9995:
        success = optimum.success if math.isnan(snapshot.success) else snapshot.success
        found = f"it wins {_percent(success)}, as the best policy does"
        if _percent(success) != _percent(optimum.success):
            found = f"it wins {_percent(success)}; the best wins {_percent(optimum.success)}"
    else:
        found = "its return is within 1% of the best"
    return f"{verb}{effort}: {found}."


def _lost(snapshot: "Snapshot") -> str:
    totals = snapshot.totals
    if totals.episodes == 0:
        return "It knows nothing yet, and wanders in search of the goal."
    return f"It has not found the goal in {_many(totals.episodes, 'episode')}, and searches on."


def _by_route(snapshot: "Snapshot") -> str:
    route, table, optimum = snapshot.route, snapshot.task.world.table, snapshot.optimum
    assert table is not None and optimum is not None
    if route is None or not route.won:
        if _edited(snapshot):
            return "Its old route fails now, and it must find that out."
        return "It has found the goal, but has no route from the start yet."
    if len(table.starts) > 1:
        return "Some starts still lack their best route."
    extra = route.moves - int(optimum.steps or 0)
    if extra <= 0:
        return f"It arrives in {count(route.moves, 'move')}, but at too high a cost."
    return f"Its route is {count(extra, 'move')} too long."


def _by_chance(snapshot: "Snapshot") -> str:
    assert snapshot.optimum is not None
    success, best = snapshot.success, snapshot.optimum.success
    if math.isnan(success):
        return "Moves are random, so it averages."
    if success > best - 0.005:
        return "It arrives, but not by the best way."
    return f"It wins {_percent(success)}; the best wins {_percent(best)}."


def _by_return(snapshot: "Snapshot") -> str:
    assert snapshot.optimum is not None
    earned, best = snapshot.greedy_return, snapshot.optimum.mean_return
    if not math.isfinite(earned):
        return "It tries each action, and learns from the returns."
    return f"Its policy earns {figure(earned, 3)}; the best one earns {figure(best, 3)}."


def _without_referee(snapshot: "Snapshot") -> str:
    recent = snapshot.recent[-_RECENT_EPISODES:]
    if not len(recent):
        return "It knows nothing yet, and tries its first episode."
    if snapshot.route and snapshot.route.won:
        return f"Its best route so far takes {count(snapshot.route.moves, 'move')}."
    if snapshot.task.world.has_goal and not snapshot.totals.wins:
        return _lost(snapshot)
    latest = f"its last {count(len(recent), 'episode')}" if len(recent) > 1 else "its only episode"
    if snapshot.totals.wins:
        won = recent[recent["won"] > 0]
        best = f", the best in {count(int(won['length'].min()), 'move')}" if len(won) else ""
        return f"It won {len(won)} of {latest}{best}."
    return f"It earned {figure(float(np.mean(recent['reward'])), 3)} on average in {latest}."


def _activity(snapshot: "Snapshot", walk: "Played | None") -> str:
    if walk is not None and walk.activity in _ACTIVITIES:
        return _ACTIVITIES[walk.activity]
    if snapshot.totals.placed > snapshot.totals.start_episodes:
        return _ACTIVITIES["placed"]
    return "It looks for a better way."
