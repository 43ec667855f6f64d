"""The numbers that say how a run is going."""

import math

from mcterm.run.snapshot import Snapshot
from mcterm.session.worker import View
from mcterm.ui.text import Part
from mcterm.words import brief, count, figure

Rows = list[tuple[str, Part]]


def progress(view: View, rate: float) -> Rows:
    snapshot, totals = view.snapshot, view.snapshot.totals
    rows: Rows = [
        ("episodes", whole(totals.episodes)),
        ("steps", whole(view.steps)),
        ("steps a second", brief(round(rate))),
        ("ε", f"{snapshot.epsilon:.3g}"),
        ("coverage", f"{math.floor(100 * snapshot.coverage)}%"),
    ]
    if snapshot.task.exact is None:
        rows.append(("states met", whole(len(snapshot.q))))
    else:
        rows.append(("error in Q", figure(round(snapshot.error, 9), 3)))
    return rows + [
        (noun, whole(getattr(totals, noun)))
        for noun in ("stalls", "rollbacks")
        if getattr(totals, noun)
    ]


def standing(snapshot: Snapshot) -> Rows:
    """The greedy policy against the optimal one."""
    task, route = snapshot.exact, snapshot.route
    if task is None or route is None:
        return []
    if not task.has_route:
        return [("optimal route", ("none", "$text-error"))]
    style, best = "bold $text-success" if snapshot.is_optimal else "bold", task.referee.best
    if task.world.table.deterministic and task.world.map:
        greedy = count(route.moves, "move") if route.won else "loops" if route.loops else "dies"
        if snapshot.has_no_idea:
            greedy = "not yet"
        optimal = count(int(task.optimal_steps or 0), "move")
        return [("greedy route", (greedy, style)), ("optimal route", optimal)]
    rows: Rows = [
        ("greedy return", (figure(snapshot.greedy_return), style)),
        ("optimal return", figure(best.mean_return)),
    ]
    if not math.isnan(snapshot.success) and not task.world.can_repeat:
        wins = {"greedy": snapshot.success, "optimal": best.success, "random": task.random_success}
        rows += [(f"{policy} wins", f"{share:.2%}") for policy, share in wins.items()]
    return rows


def whole(number: int) -> str:
    return f"{number:,}" if number < 10**7 else brief(number)
