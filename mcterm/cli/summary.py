"""What `train` prints about a run."""

import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import asdict
from typing import Any

import numpy as np

from mcterm.cli.common import can_draw, is_ascii_only, listing, picture
from mcterm.errors import printable
from mcterm.learn.settings import flags
from mcterm.maze.model import ARROWS, SYMBOLS, Tile
from mcterm.run.evaluation import Score
from mcterm.run.run import Run, Stop
from mcterm.storage.runfile import is_run_file
from mcterm.words import aligned, brief, count, figure
from mcterm.world.blackjack import HARD, SOFT, BlackjackWorld
from mcterm.world.maze_world import MazeWorld


def fields(run: Run) -> dict[str, Any]:
    task, greedy, evaluation = run.task, run.showing(), run.evaluate()
    best, tally = task.referee and task.referee.best, run.learner.tally
    physics = task.world.physics if isinstance(task.world, MazeWorld) else None
    found: dict[str, Any] = {
        "settings": asdict(task.settings) | (asdict(physics) if physics else {}),
        "method": run.method,
        "stop": run.stop,
        "solved": evaluation.is_optimal if best else None,
        "verdict": evaluation.verdict if task.has_route else "no route",
        "episodes": run.episodes,
        "steps": run.steps,
        "seconds": run.seconds,
        "states": run.learner.states,
        "stalls": int(tally["stalls"]),
        "rollbacks": int(tally["rollbacks"]),
        "greedy_steps": greedy and greedy.steps,
        "optimal_steps": task.optimal_steps,
        "greedy_return": greedy and greedy.mean_return,
        "optimal_return": best and best.mean_return,
        "evaluation": evaluation.greedy
        and evaluation.random
        and {
            "greedy": _score(evaluation.greedy),
            "random": _score(evaluation.random),
            "optimal": {"success": evaluation.optimal_success, "return": evaluation.optimal_return},
        },
        "findings": [finding._asdict() for finding in run.diagnose()],
    }
    if isinstance(task.world, MazeWorld):
        found |= {"path": run.path.tolist(), "policy": _policy_rows(run, task.world)}
    return found


def text(name: str, run: Run) -> str:
    task, evaluation, tally = run.task, run.evaluate(), run.learner.tally
    world, greedy = task.world, run.showing()
    rate = f", {brief(run.steps / run.seconds)} a second" if run.seconds > 0.05 else ""
    spent = f"{count(run.episodes, 'episode')}, {count(run.steps, 'step')}"
    facts = [
        ("method", run.method),
        ("trained", f"{spent} in {figure(run.seconds, 2)} s{rate}"),
        ("stopped", why_stopped(run)),
    ]
    if task.has_route:
        facts.append(("greedy", evaluation.verdict))
    if greedy and task.referee and task.has_route:
        best = task.referee.best.mean_return
        facts.append(("return", f"{figure(greedy.mean_return)}, against {figure(best)} at best"))
    if world is None:
        facts.append(("states", f"{run.learner.states:,} met"))
    facts += [(noun, f"{tally[noun]:,}") for noun in ("stalls", "rollbacks") if tally[noun]]

    title = world.maze.title if isinstance(world, MazeWorld) else ""
    parts = [listing(f"{name}: {title}" if title else name, facts)]
    if rows := evaluation.table() if task.has_route else []:
        parts.append("\n".join(f"  {line}" for line in aligned(rows)))
    if isinstance(world, MazeWorld):
        parts.append(_picture(run, world))
    elif isinstance(world, BlackjackWorld):
        parts.append(_strategy(run))
    return "\n\n".join([*parts, *_findings(name, run)])


def _findings(name: str, run: Run) -> Iterator[str]:
    """Findings often share a fix, which is then given once."""
    given, is_saved = [], is_run_file(name)
    for finding in run.diagnose():
        lines = [f"{finding.title}.", *textwrap.wrap(finding.evidence, 76)]
        if finding.fix in given:
            lines.append("The same fix applies.")
        else:
            if is_saved:  # Its maze may be nowhere else by now.
                arguments = shlex.join([name, *flags(finding.fix)])
            else:
                arguments = run.task.source.arguments(run.settings.changed(finding.fix))
            lines += textwrap.wrap(f"Fix: {finding.advice}", 76)
            lines.append(printable(f"  mcterm train {arguments}"))
        given.append(finding.fix)
        yield "\n  ".join(lines)


def why_stopped(run: Run) -> str:
    if not run.task.has_route:
        return f"there is no route: {run.task.why_no_route.lower()}"
    return {
        Stop.OPTIMAL: "the referee found the greedy policy optimal",
        Stop.LIMIT: f"not solved by the limit of {brief(run.step_allowance)} steps",
        Stop.INTERRUPTED: "interrupted",
    }.get(run.stop or Stop.BUDGET, "the budget is spent")


def _score(score: Score) -> dict[str, Any]:
    estimates = {"success": score.success, "return": score.mean_return, "length": score.length}
    return {"episodes": score.episodes} | {n: e and e._asdict() for n, e in estimates.items()}


def _policy_rows(run: Run, world: MazeWorld) -> list[str]:
    """With guards, each cell shows its move at the first phase when the robot can be there."""
    policy = run.policy.reshape(*world.shape[:2], -1)
    first = np.take_along_axis(policy, (policy >= 0).argmax(axis=2)[..., None], axis=2)[..., 0]
    arrows = np.frombuffer(ARROWS.encode(), np.uint8)[list(world.directions)]
    tiles = np.frombuffer(SYMBOLS.encode(), np.uint8)[world.maze.tiles]
    return [row.tobytes().decode() for row in np.where(first >= 0, arrows[first], tiles)]


def _picture(run: Run, world: MazeWorld) -> str:
    """Where moves slip there is no one route, so the whole policy is drawn."""
    if world.table.deterministic or not can_draw(world.maze):
        return picture(world.maze, [(row, col) for row, col in run.path.tolist()])
    arrows, rows = ARROWS if is_ascii_only() else "↑→↓←", _policy_rows(run, world)
    marks = {
        (row, col): arrows[ARROWS.index(rows[row][col])]
        for row, col in world.maze.find(Tile.FLOOR)
        if rows[row][col] in ARROWS
    }
    return picture(world.maze, (), marks)


def _strategy(run: Run) -> str:
    dealer = "A 2 3 4 5 6 7 8 9 T"
    lines = [
        "  S sticks, . hits",
        f"       {'no usable ace':21}usable ace",
        f"       {dealer}  {dealer}",
    ]
    policy = run.policy
    for total in range(21, 10, -1):
        grids = (" ".join("S. "[move] for move in policy[total, 1:, ace]) for ace in (HARD, SOFT))
        lines.append(f"  {total:3}  {'  '.join(grids)}".rstrip())
    return "\n".join(lines)
