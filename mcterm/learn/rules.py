"""The update rules. Settings, the names of methods and their explanations all follow from here.

A rule moves a pair's value towards a target: the return G, or an estimate of it if it bootstraps.
`share` is the target's part of all the weight behind the value, which is 1/N for plain returns.
"""

from collections.abc import Callable
from dataclasses import dataclass

from mcterm.learn.compiling.plain import inlined, one_of


@inlined
def average(value: float, target: float, is_first: bool, share: float, step_size: float) -> float:
    """Sutton & Barto, section 5.1."""
    return value + share * (target - value)


@inlined
def constant(value: float, target: float, is_first: bool, share: float, step_size: float) -> float:
    """Sutton & Barto, equation 6.1."""
    return value + step_size * (target - value)


@inlined
def best(value: float, target: float, is_first: bool, share: float, step_size: float) -> float:
    """Episodic control (Blundell et al. 2016)."""
    return target if target > value or is_first else value


@dataclass(frozen=True)
class Rule:
    name: str
    title: str  # may use {visits}, {step_size} and {planning_steps}
    function: Callable[[float, float, bool, float, float], float]
    equation: str
    worked: str  # the equation's right side, with {old}, {target}, {gap}, {count} and {step_size}
    visits: str = "every"  # those that count, unless the user says otherwise
    future: str = ""  # what stands in for the rest of the return, if it bootstraps
    needs_next_action: bool = False  # it bootstraps from the action taken, not the best one
    needs_the_end: bool = False  # it ignores episodes that were cut off
    trusts_first_values: bool = True  # an action with no return may beat one that has some
    in_rounds: bool = False  # returns only measure the policy, which `rounds` improves
    plans: bool = False  # it reads the world's table and never moves the robot
    keeps_model: bool = False  # it remembers where moves led, and learns from those again

    @property
    def bootstraps(self) -> bool:
        return bool(self.future)


_AVERAGE = average, "Q ← Q + (G − Q)/N", "{old} + {gap}/{count}"
_CONSTANT = constant, "Q ← Q + α(G − Q)", "{old} + {step_size} × {gap}"
_BACKUP = constant, "Q ← E[R + γV(S′)]", "{target}"
_BEST = best, "Q ← max(Q, G)", "max({old}, {target})"

UPDATES = {
    rule.name: rule
    for rule in (
        Rule("average", "{visits} Monte Carlo", *_AVERAGE, visits="first"),
        Rule("constant", "{visits} Monte Carlo, {step_size}", *_CONSTANT, visits="first"),
        Rule(
            "best",
            "best-return Monte Carlo",
            *_BEST,
            needs_the_end=True,
            trusts_first_values=False,
        ),
        Rule(
            "rounds",
            "Monte Carlo policy iteration",
            *_AVERAGE,
            visits="first",
            trusts_first_values=False,
            in_rounds=True,
        ),
        Rule("q-learning", "Q-learning (TD baseline)", *_CONSTANT, future="max Q(S′,·)"),
        Rule("sarsa", "SARSA (TD baseline)", *_CONSTANT, future="Q(S′,A′)", needs_next_action=True),
        Rule(
            "dyna-q",
            "Dyna-Q (not Monte Carlo), {planning_steps}",
            *_CONSTANT,
            future="max Q(S′,·)",
            keeps_model=True,
        ),
        Rule(
            "value-iteration",
            "value iteration (not Monte Carlo)",
            *_BACKUP,
            future="max Q(S′,·)",
            plans=True,
        ),
        Rule(
            "policy-iteration",
            "policy iteration (not Monte Carlo)",
            *_BACKUP,
            future="V(S′)",
            plans=True,
        ),
    )
}

new_value = one_of([rule.function for rule in UPDATES.values()])
