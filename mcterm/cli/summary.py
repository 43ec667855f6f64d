"""What `train` prints about a run."""

import shlex
import textwrap
from collections.abc import Iterator
from dataclasses import asdict, replace
from typing import Any

from mcterm.analysis.doctor import diagnose
from mcterm.cli.common import is_ascii_only, listing
from mcterm.errors import printable
from mcterm.learn.settings import flags
from mcterm.present.presenters import presenter_of
from mcterm.present.rules import rules_in_force, spent
from mcterm.run.evaluation import Score
from mcterm.run.run import Run, Stop
from mcterm.run.snapshot import Snapshot
from mcterm.storage.runfile import is_run_file
from mcterm.words import aligned, brief, count, figure


def fields(run: Run) -> dict[str, Any]:
    task, greedy, evaluation = run.task, run.showing(), run.evaluate()
    best, totals = task.referee and task.referee.best, run.learner.totals
    ceiling = evaluation.ceiling
    found: dict[str, Any] = {
        "settings": asdict(task.settings) | task.world.rules,
        "method": run.method,
        "stop": run.stop,
        "solved": evaluation.is_optimal if best else None,
        "verdict": evaluation.verdict if task.has_route else "no route",
        "episodes": run.episodes,
        "steps": run.steps,
        "seconds": run.seconds,
        "states": run.learner.states,
        **{name: getattr(totals, name) for name in ("placed", "backups", "stalls", "rollbacks")},
        "greedy_steps": greedy.steps if greedy else evaluation.certain_steps,
        "optimal_steps": task.optimal_steps,
        "greedy_mean_steps": greedy and greedy.mean_steps,
        "optimal_mean_steps": best and best.mean_steps,
        "greedy_return": greedy and greedy.mean_return,
        "optimal_return": best and best.mean_return,
        "evaluation": evaluation.greedy
        and evaluation.random
        and {
            "greedy": _score(evaluation.greedy),
            "random": _score(evaluation.random),
            "optimal": {
                "success": ceiling and ceiling.success,
                "return": ceiling and ceiling.mean_return,
            },
            "cut_off_at": evaluation.cut_off_at,
        },
        "notes": task.world.notes,
        "findings": [finding._asdict() for finding in diagnose(run)],
    }
    return found | presenter_of(task.world).fields(_with_path(run))


def text(name: str, run: Run) -> str:
    task, evaluation, totals = run.task, run.evaluate(), run.learner.totals
    world, greedy = task.world, run.showing()
    rate = f", {brief(run.work / run.seconds)} a second" if run.seconds > 0.05 else ""
    rules = rules_in_force(task)
    facts = [("rules", ", ".join(rules))] if rules else []
    facts += [("note", note) for note in world.notes]
    facts += [
        ("method", run.method),
        ("trained", f"{spent(run)} in {figure(run.seconds, 2)} s{rate}"),
        ("stopped", why_stopped(run)),
    ]
    if task.has_route:
        facts.append(("greedy", evaluation.verdict))
    if greedy and task.referee and task.has_route:
        best = task.referee.best.mean_return
        limit = ", with no time limit" if world.time_limit else ""
        earned = f"{figure(greedy.mean_return)}, against {figure(best)} at best{limit}"
        facts.append(("return", earned))
        if task.referee.gives_up:
            possible = task.referee.best_success
            wins = f"{task.referee.best.success:.1%} of episodes, where {possible:.1%} is possible"
            facts.append(("rewards", f"they make it best to win only {wins}"))
    if world.table is None:
        facts.append(("states", f"{run.learner.states:,} met"))
    if totals.placed:
        facts.append(("placed", f"{count(totals.placed, 'episode')} began away from the start"))
    others = {"stalls": totals.stalls, "rollbacks": totals.rollbacks}
    others["backups"] = totals.backups if totals.steps else 0
    facts += [(noun, f"{number:,}") for noun, number in others.items() if number]

    title = world.map.maze.title if world.map else ""
    parts = [listing(f"{name}: {title}" if title else name, facts)]
    if rows := evaluation.table() if task.has_route else []:
        parts.append("\n".join(f"  {line}" for line in aligned(rows)))
    if policy := presenter_of(world).text(_with_path(run), ascii_only=is_ascii_only()):
        parts.append(policy)
    return "\n\n".join([*parts, *_findings(name, run)])


def _with_path(run: Run) -> Snapshot:
    """The screen hides the route of a policy that is still lost, but a summary gives it."""
    return replace(Snapshot.of(run), path=run.path_states if run.task.world.map else [])


def _findings(name: str, run: Run) -> Iterator[str]:
    """Findings often share a fix, which is then given once."""
    given, is_saved = [], is_run_file(name)
    for finding in diagnose(run):
        lines = [f"{finding.title}."]
        for paragraph in finding.evidence.splitlines():
            lines += textwrap.wrap(paragraph, 76)
        if not finding.fix:
            lines += textwrap.wrap(finding.advice, 76)
        elif finding.fix in given:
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
    limit = f"{brief(run.step_allowance)} {run.learner.work_unit}s"
    return {
        Stop.OPTIMAL: "the referee found the greedy policy optimal",
        Stop.FINISHED: "every move was tried again, and no value changed",
        Stop.LIMIT: f"not solved by the limit of {limit}",
        Stop.INTERRUPTED: "interrupted",
    }.get(run.stop or Stop.BUDGET, "the budget is spent")


def _score(score: Score) -> dict[str, Any]:
    estimates = {"success": score.success, "return": score.mean_return, "length": score.length}
    return {"episodes": score.episodes} | {n: e and e._asdict() for n, e in estimates.items()}
