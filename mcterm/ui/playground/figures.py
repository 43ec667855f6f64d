"""The numbers that say how a run is going."""

import math

from mcterm.present.learning import is_told_in_moves
from mcterm.run.snapshot import Snapshot
from mcterm.session.worker import View
from mcterm.ui.text import Part
from mcterm.words import brief, count, figure

Rows = list[tuple[str, Part]]


def standing(snapshot: Snapshot) -> Rows:
    """The greedy policy against the optimal one. The first row says most."""
    task, route, optimum = snapshot.exact, snapshot.route, snapshot.optimum
    if task is None or route is None or optimum is None:
        if snapshot.task.exact:
            return [("referee", ("at work", "$text-muted"))]
        return [("greedy route", (_route(snapshot), "bold"))] if snapshot.task.world.map else []
    if not task.has_route:
        return [("optimal route", ("none", "$text-error"))]
    world, style = task.world, "bold $text-success" if snapshot.is_optimal else "bold"
    table, in_moves = world.table, is_told_in_moves(snapshot)
    rows: Rows = []
    if table.deterministic and len(table.starts) == 1 and table.wins and world.map:
        best = "optimal route" if optimum.success else "shortest route"
        rows += [
            ("greedy route", (_route(snapshot), style)),
            (best, count(int(optimum.steps or 0), "move")),
        ]
        if in_moves and optimum.steps == task.shortest:
            return rows
    elif in_moves:
        rows += [
            ("greedy mean moves", (figure(snapshot.greedy_steps), style)),
            ("optimal mean moves", figure(optimum.mean_steps)),
        ]
        return rows + _time_limit(snapshot)
    elif table.wins and not math.isnan(snapshot.success):
        wins = {"greedy": snapshot.success, "optimal": optimum.success}
        if not world.can_repeat:
            wins["random"] = task.random_success
        digits = 1 if world.can_repeat else 2
        rows += [
            (f"{policy} wins", (f"{share:.{digits}%}", style if policy == "greedy" else ""))
            for policy, share in wins.items()
        ]
    rows += [
        ("greedy return", (figure(snapshot.greedy_return), style)),
        ("optimal return", figure(optimum.mean_return)),
    ]
    return rows + _time_limit(snapshot)


def _route(snapshot: Snapshot) -> str:
    route = snapshot.route
    if route is None or snapshot.has_no_idea:
        return "to be tried" if snapshot.changes else "not yet"
    if route.won:
        return count(route.moves, "move")
    if not (route.loops or snapshot.task.world.has_goal):
        return f"earns {figure(route.earned)}"
    return "loops" if route.loops else "dies" if snapshot.exact else "fails"


def _time_limit(snapshot: Snapshot) -> Rows:
    """A replay is cut off at the environment's limit, so its figures differ from these."""
    table = snapshot.task.world.table
    is_limited = snapshot.task.world.time_limit and table and not table.deterministic
    return [("all with no time limit", "")] if is_limited else []


def progress(view: View, rate: float) -> Rows:
    """The rows that matter most come first."""
    snapshot, totals = view.snapshot, view.snapshot.totals
    coverage = 100 * snapshot.coverage
    work, rounds = snapshot.units
    rows: Rows = [(f"{rounds}s", whole(totals.episodes)), (f"{work}s", whole(view.steps))]
    if totals.backups and work != "backup":
        rows.append(("backups", whole(totals.backups)))
    if totals.placed:
        rows.append(("placed starts", whole(totals.placed)))
    rows.append(("pace", f"{brief(round(rate))} a second" if rate else "standing still"))
    rows.append(("coverage", "under 1%" if 0 < coverage < 1 else f"{math.floor(coverage)}%"))
    if snapshot.exact:
        rows.append(("error in Q", figure(round(snapshot.error, 9), 3)))
    elif snapshot.task.exact is None:
        rows.append(("states met", whole(len(snapshot.q))))
    if snapshot.epsilon:
        rows.append(("ε", f"{snapshot.epsilon:.3g}"))
    others = {"stalls": totals.stalls, "rollbacks": totals.rollbacks}
    return rows + [(noun, whole(number)) for noun, number in others.items() if number]


def whole(number: int) -> str:
    return f"{number:,}" if number < 10**7 else brief(number)
