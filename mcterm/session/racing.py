"""Who can race against a run, and who has won."""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

from mcterm.errors import McTermError
from mcterm.learn.flags import parse_settings
from mcterm.learn.rules import UPDATES
from mcterm.learn.settings import SPECS, Settings, flags
from mcterm.learn.user_agent.settings import without_method
from mcterm.run.snapshot import Snapshot
from mcterm.run.source import Source
from mcterm.words import brief, figure

_NAMES = {
    "q-learning": "Q-learning",
    "sarsa": "SARSA",
    "dyna-q": "Dyna-Q",
    "value-iteration": "value iteration",
    "policy-iteration": "policy iteration",
}
# The loser is given this many times the winner's steps, and at least this many.
_GRACE, _LEAST_STEPS = 100, 1_000_000
_JUDGED_EPISODES = 100


class Rival(NamedTuple):
    key: str
    name: str
    about: str
    settings: Settings


def rivals(snapshot: Snapshot) -> list[Rival]:
    """Never the run's own method. The most telling rival comes first."""
    source, own, table = snapshot.task.source, snapshot.settings, snapshot.task.world.table
    own_update = None if own.agent else snapshot.task.settings.update
    # Where moves are certain there is no noise to average out, and a small α only slows them.
    quick: dict[str, Any] = {"step_size": 1.0} if table and table.deterministic else {}

    def update(key: str, name: str, about: str, **more: Any) -> Rival:
        return Rival(key, _NAMES[name], about, on_same_task(source, own, update=name, **more))

    def preset(name: str, about: str) -> Rival:
        return Rival(name[0], name, about, source.with_preset(own, name))

    auto = preset("auto", "mcterm's own Monte Carlo, made for the world")
    found = [
        update("l", "q-learning", "learns at each move from the best next value", **quick),
        update("s", "sarsa", "learns at each move from the move made next"),
        preset("textbook", "first-visit Monte Carlo with ε-greedy moves"),
        preset("classic", "as in many tutorials: γ 0.9, short episodes"),
    ]
    if table:
        found += [
            update("d", "dyna-q", "Q-learning that also replays remembered moves", **quick),
            update("i", "value-iteration", "reads the rules, and never walks"),
            update("p", "policy-iteration", "reads the rules; rates a policy, improves it"),
        ]
    found = [rival for rival in found if rival.settings.update not in _NAMES.keys() & {own_update}]
    # Other settings may come to the same method as auto, so it leads only where that cannot be.
    is_unlike_auto = own.agent or own_update in _NAMES or (table and own_update == "average")
    found.insert(0 if is_unlike_auto else len(found), auto)
    return [rival for rival in found if rival.settings != own]


def on_same_task(source: Source, own: Settings, **method: Any) -> Settings:
    """Another way to learn, with the same world, rewards, discount and seed."""
    task = without_method(own.differences(source.settings({})))
    task.pop("preset", None)
    if source.maze is None:  # An environment has its own rewards, whatever a preset says.
        task = {name: value for name, value in task.items() if SPECS[name].group != "maze"}
    return source.settings(task | method)


def typed_rival(source: Source, own: Settings, text: str) -> Settings:
    """The run's own settings, except for the flags in `text`."""
    changes = parse_settings(text)
    if "preset" in changes:
        rival = source.with_preset(own, changes["preset"]).changed(changes)
    elif (
        "agent" in changes
        or "update" in changes
        or (own.agent and without_method(changes) != changes)
    ):
        rival = on_same_task(source, own, **changes)
    else:
        rival = own.changed(changes)
    if rival == own:
        raise McTermError("change at least one setting, or the two runs will be the same")
    return rival


def names(pair: Sequence[Settings]) -> list[str]:
    """Short names that tell the two apart."""

    def plain(settings: Settings) -> str:
        if settings.agent:
            return settings.agent.short_name
        return _NAMES.get(settings.update, settings.preset)

    found = [plain(settings) for settings in pair]
    if found[0] != found[1]:
        return found
    return [
        " ".join(flags(one.differences(other))).replace("--", "")[:28]
        for one, other in (pair, pair[::-1])
    ]


def first_solved(snapshot: Snapshot) -> float:
    """The step at which its greedy policy was first optimal, or infinity."""
    rows = snapshot.history
    return float(rows["steps"][rows["optimal"] > 0].min(initial=math.inf))


class Verdict(NamedTuple):
    text: str
    winner: int | None = None
    is_final: bool = False


def verdict(snapshots: Sequence[Snapshot], names: Sequence[str]) -> Verdict:
    if snapshots[0].task.exact is None:
        return _by_reward(snapshots, names)
    solved = [first_solved(snapshot) for snapshot in snapshots]
    first = solved.index(min(solved))
    winner, loser = snapshots[first], snapshots[1 - first]
    if solved[first] > loser.work:
        return Verdict("The first whose greedy policy is optimal wins.")
    won = f"{brief(solved[first])} {winner.units[0]}s"
    if solved[0] == solved[1]:
        return Verdict(f"A tie: both are optimal after {won}.", is_final=True)
    text, other = f"{names[first]} wins: optimal after {won}.", names[1 - first]
    if math.isfinite(solved[1 - first]):
        text += f" {other} needed {brief(solved[1 - first])} {loser.units[0]}s."
        is_final = True
    else:
        is_final = loser.work >= max(_GRACE * solved[first], _LEAST_STEPS)
        failed = f"failed in {brief(loser.work)} {loser.units[0]}s"
        text += f" {other} {failed if is_final else 'is still learning'}."
    if UPDATES[winner.task.settings.update].plans and not UPDATES[loser.task.settings.update].plans:
        text += " A planner is told the rules."
    return Verdict(text, first, is_final)


def late_reward(snapshot: Snapshot) -> float:
    rewards = snapshot.recent["reward"][-_JUDGED_EPISODES:]
    return float(rewards.mean()) if len(rewards) else math.nan


def _by_reward(snapshots: Sequence[Snapshot], names: Sequence[str]) -> Verdict:
    rewards = [late_reward(snapshot) for snapshot in snapshots]
    if math.isnan(sum(rewards)) or rewards[0] == rewards[1]:
        return Verdict("With no exact answer here, the one that earns more in an episode leads.")
    first = rewards.index(max(rewards))
    return Verdict(
        f"{names[first]} leads: it earns {figure(rewards[first], 3)} in its latest episodes, "
        f"against {figure(rewards[1 - first], 3)}.",
        first,
    )
