"""Agents as students write them. Most are a few replacements in one of three plain ones."""
# ruff: noqa: E501

import textwrap

MONTE_CARLO = """
import math, random
from collections import defaultdict
import numpy as np

class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.actions, self.gamma, self.rng = actions, gamma, rng
        self.q = np.zeros((states, actions))
        self.n = np.zeros((states, actions))
        self.epsilon, self.k = 0.1, 0

    def act(self, s):
        if self.rng.random() < self.epsilon:
            return self.rng.integers(self.actions)
        row = [self.q[s][a] for a in range(self.actions)]
        best = [a for a in range(self.actions) if row[a] == max(row)]
        return best[self.rng.integers(len(best))]

    def learn(self, episode):
        self.k += 1
        pairs = [(s, a) for s, a, _ in episode]
        G = 0.0
        for t in reversed(range(len(episode))):
            s, a, r = episode[t]
            G = r + self.gamma * G
            if (s, a) not in pairs[:t]:
                self.n[s][a] += 1
                self.q[s][a] += (G - self.q[s][a]) / self.n[s][a]
"""
HEAD = MONTE_CARLO[: MONTE_CARLO.index("    def learn")]
Q_LEARNING = f"""{HEAD}
    def observe(self, s, a, r, s2, terminated):
        self.n[s][a] += 1
        later = 0.0 if terminated else max(self.q[s2][b] for b in range(self.actions))
        self.q[s][a] += 0.1 * (r + self.gamma * later - self.q[s][a])
"""
SARSA = f"""{HEAD.replace("def act", "def choose")}
    chosen = None

    def act(self, s):
        chosen, self.chosen = self.chosen, None
        return self.choose(s) if chosen is None else chosen

    def observe(self, s, a, r, s2, terminated):
        self.chosen = None if terminated else self.choose(s2)
        later = 0.0 if terminated else self.q[s2][self.chosen]
        self.q[s][a] += 0.1 * (r + self.gamma * later - self.q[s][a])
"""

Q, N = "self.q = np.zeros((states, actions))", "self.n = np.zeros((states, actions))"
FIRST, RETURN = "(s, a) not in pairs[:t]", "G = r + self.gamma * G"
AVERAGE = "self.q[s][a] += (G - self.q[s][a]) / self.n[s][a]"
COUNT, EPISODE = "self.n[s][a] += 1", "self.k += 1"
LOOP, PICK = "reversed(range(len(episode)))", "return best[self.rng.integers(len(best))]"
MAX = "max(self.q[s2][b] for b in range(self.actions))"
LATER, TARGET = "0.0 if terminated else ", "r + self.gamma * later"
TD_UPDATE = "self.q[s][a] += 0.1 * (r + self.gamma * later - self.q[s][a])"

EVERY = {FIRST: "True"}
LAST = {FIRST: "(s, a) not in pairs[t + 1 :]"}
MISPLACED = {RETURN: "G = self.gamma * (G + r)"}
ARGMAX = {PICK: "return int(np.argmax(row))"}
GREEDY = {"0.1, 0": "0.0, 0"}


def changed(source, *changes):
    for change in changes:
        for old, new in change.items():
            assert old in source, old
            source = source.replace(old, new)
    return source


def mc(*changes):
    return changed(MONTE_CARLO, *changes)


def td(*changes):
    return changed(Q_LEARNING, *changes)


def sarsa(*changes):
    return changed(SARSA, *changes)


def methods(text, *changes):
    return changed(HEAD + textwrap.indent(textwrap.dedent(text), "    "), *changes)


def alpha(size):
    return {AVERAGE: f"self.q[s][a] += {size} * (G - self.q[s][a])"}


def table(made):
    return {Q: f"self.q = {made}"}


def each_episode(line):
    return {EPISODE: f"{EPISODE}; {line}"}


def falling_epsilon(line):
    return {"0.1, 0": "1.0, 0"} | each_episode(f"self.epsilon = {line}")


def acting(text):
    body = textwrap.indent(textwrap.dedent(text).strip(), " " * 8)
    return {"    def act(self, s):\n": f"    def act(self, s):\n{body}\n"}


def with_traces(mark, fade="0 if terminated else self.gamma * 0.8"):
    update = f"self.q += 0.1 * ({TARGET} - self.q[s][a]) * self.n"
    return sarsa({TD_UPDATE: f"{mark}; {update}; self.n *= {fade}"})


def batches(size):
    publish = f"if self.k % {size} == 0: self.q = self.total / self.n.clip(1)"
    return {
        Q: f"{Q}; self.total = self.q.copy()",
        AVERAGE: f"self.total[s, a] += G\n        {publish}",
    }


def softmax(temperature):
    return acting(f"""
        p = np.exp((self.q[s] - self.q[s].max()) / {temperature})
        return self.rng.choice(self.actions, p=p / p.sum())""")


LISTS_OF_RETURNS = {
    N: "self.returns = defaultdict(list)",
    COUNT: "self.returns[s, a].append(G)",
    AVERAGE: "self.q[s][a] = np.mean(self.returns[s, a])",
}
SUMS = {
    Q: f"{Q}; self.total = self.q.copy()",
    AVERAGE: "self.total[s, a] += G; self.q[s, a] = self.total[s, a] / self.n[s, a]",
}


def as_property(value):
    return {
        Q: "self.total = np.zeros((states, actions))",
        AVERAGE: "self.total[s, a] += G",
        "    def act": f"    @property\n    def q(self):\n        return {value}\n\n    def act",
        "[self.q[s][a] for a in range(self.actions)]": "np.nan_to_num(self.q[s]).tolist()",
    }


def lazy(first):
    return table("{}") | acting(f"self.q.setdefault(s, [{first} for _ in range(self.actions)])")


def pairs_dict(first):
    return table("{}") | {
        "self.q[s][a] for": f"self.q.get((s, a), {first}) for",
        AVERAGE: f"old = self.q.get((s, a), {first}); self.q[s, a] = old + 0.2 * (G - old)",
    }


FORWARD_PASS = """
    def learn(self, episode):
        seen = set()
        for t, (s, a, _) in enumerate(episode):
            if (s, a) in seen:
                continue
            seen.add((s, a))
            G = sum(self.gamma**k * r for k, (_, _, r) in enumerate(episode[t:]))
            self.n[s][a] += 1
            self.q[s][a] += (G - self.q[s][a]) / self.n[s][a]
"""
SUM = "sum(self.gamma**k * r for k, (_, _, r) in enumerate(episode[t:]))"
BUFFERED = {
    N: f"{N}; self.moves = []",
    "    def learn(self, episode):": """\
    def observe(self, s, a, r, s2, terminated):
        self.moves.append((s, a, r))
        if terminated:
            self.update(self.moves)
            self.moves = []

    def update(self, episode):""",
}
HELPER = """
class Row(dict):
    def __missing__(self, action):
        return 0.0

class Table:
    def __init__(self):
        self.rows = {}
    def __getitem__(self, state):
        return self.rows.setdefault(state, Row())
"""
STORED_POLICY = mc(
    {N: f"{N}; self.policy = rng.integers(actions, size=states)"},
    {PICK: "return self.policy[s]"},
    {AVERAGE: f"{AVERAGE}; row = self.q[s]; self.policy[s] = self.rng.choice(np.flatnonzero(row == row.max()))"},
)  # fmt: skip
WAITS_FOR_ACTION = methods("""
    waiting = None

    def observe(self, s, a, r, s2, terminated):
        if self.waiting:
            self.update(*self.waiting, self.q[s][a])
        self.waiting = None if terminated else (s, a, r)
        if terminated:
            self.update(s, a, r, 0.0)

    def update(self, s, a, r, later):
        self.q[s][a] += 0.5 * (r + self.gamma * later - self.q[s][a])
""")
UPDATES_IN_ACT = methods(
    """
    waiting = None

    def act(self, s2):
        a2 = self.choose(s2)
        if self.waiting:
            s, a, r = self.waiting
            self.q[s][a] += 0.3 * (r + self.gamma * self.q[s2][a2] - self.q[s][a])
        return a2

    def observe(self, s, a, r, s2, terminated):
        self.waiting = None if terminated else (s, a, r)
        if terminated:
            self.q[s][a] += 0.3 * (r - self.q[s][a])
""",
    {"def act(self, s):": "def choose(self, s):"},
)
OFF_POLICY = methods("""
    def learn(self, episode):
        G, W = 0.0, 1.0
        for s, a, r in reversed(episode):
            G = r + self.gamma * G
            self.n[s][a] += W
            self.q[s][a] += W / self.n[s][a] * (G - self.q[s][a])
            if a != np.argmax(self.q[s]):
                break
            W /= 1 - self.epsilon + self.epsilon / self.actions
""")
THREE_STEP = methods(
    """
    def observe(self, s, a, r, s2, terminated):
        self.moves.append((s, a, r))
        if len(self.moves) == 4:
            self.update(3, self.q[s][a])
        while terminated and self.moves:
            self.update(len(self.moves), 0.0)

    def update(self, n, G):
        for _, _, r in reversed(self.moves[:n]):
            G = r + self.gamma * G
        s, a, _ = self.moves.pop(0)
        self.q[s][a] += 0.2 * (G - self.q[s][a])
""",
    {N: "self.moves = []"},
)
DYNA = methods(
    """
    def observe(self, s, a, *outcome):
        self.model[s, a] = outcome
        known = list(self.model)
        for s, a in [(s, a), *(known[i] for i in self.rng.integers(len(known), size=3))]:
            r, s2, terminated = self.model[s, a]
            self.q[s][a] += 0.1 * (r + self.gamma * self.q[s2].max() * (not terminated) - self.q[s][a])
""",
    {N: "self.model = {}"},
)
DOUBLE = methods(
    """
    def observe(self, s, a, r, s2, terminated):
        one, other = self.both if self.rng.random() < 0.5 else self.both[::-1]
        later = 0.0 if terminated else other[s2, one[s2].argmax()]
        one[s, a] += 0.2 * (r + self.gamma * later - one[s, a])
        self.q[s] = (one[s] + other[s]) / 2
""",
    {N: "self.both = [self.q.copy(), self.q.copy()]"},
)
AFTERWARDS = """
    def learn(self, episode):
        for t, (s, a, r) in enumerate(episode):
            later = self.q[episode[t + 1][0]].max() if t + 1 < len(episode) else 0.0
            self.q[s][a] += 0.25 * (r + self.gamma * later - self.q[s][a])
"""
EXPECTED = {MAX: "(1 - self.epsilon) * self.q[s2].max() + self.epsilon * self.q[s2].mean()"}
TD_FALLING_EPSILON = {"0.1, 0": "1.0, 0", COUNT: "self.epsilon *= 0.999 if terminated else 1"}

# fmt: off
RIGHT = {
    "first-visit Monte Carlo, sample average": {
        "plain": mc(),
        "lists": mc(table("[[0.0] * actions for _ in range(states)]")),
        "lists of ints that become floats": mc(table("[[0] * actions for _ in range(states)]")),
        "dict": mc(table("{s: {a: 0.0 for a in range(actions)} for s in range(states)}")),
        "defaultdict": mc(table("defaultdict(lambda: np.zeros(actions))")),
        "nested defaultdict": mc(table("defaultdict(lambda: defaultdict(float))")),
        "list of dicts": mc(table("[defaultdict(float) for _ in range(states)]")),
        "lazy": mc(lazy("0.0")),
        "helper classes": HELPER + mc(table("Table()")),
        "32-bit": mc(table("np.zeros((states, actions), np.float32)")),
        "a spare row": mc(table("np.zeros((states + 1, actions))")),
        "in the class": mc({Q: "pass", "class Agent:": "class Agent:\n    q = defaultdict(lambda: defaultdict(float))"}),
        "lists of returns": mc(LISTS_OF_RETURNS),
        "sums": mc(SUMS),
        "property": mc(as_property("self.total / np.maximum(self.n, 1)")),
        "property with NaN": mc(as_property("self.total / self.n")),
        "property with a tiny count": mc(as_property("self.total / (self.n + 1e-6)")),
        "forward pass": methods(FORWARD_PASS),
        "through observe": mc(BUFFERED),
        "empties the episode": mc({"s, a, r = episode[t]": "s, a, r = episode.pop()"}),
        "optimistic": mc(table("np.full((states, actions), 10.0)")),
        "pessimistic": mc(table("np.full((states, actions), -100.0)")),
        "random values": mc(table("rng.normal(size=(states, actions))")),
        "random values and argmax": mc(table("rng.random((states, actions)) / 100"), ARGMAX),
        "large epsilon": mc({"0.1, 0": "0.5, 0"}),
        "small epsilon": mc({"0.1, 0": "0.005, 0"}),
        "epsilon 1/k": mc(falling_epsilon("1 / self.k")),
        "epsilon falls fast": mc(falling_epsilon("self.epsilon * 0.9")),
        "epsilon falls slowly": mc(falling_epsilon("max(0.05, self.epsilon * 0.9999)")),
        "epsilon falls in a line": mc(falling_epsilon("max(0.1, 1 - self.k / 100_000)")),
        "epsilon falls in act": mc({"0.1, 0": "1.0, 0"}, acting("self.epsilon *= 0.99")),
        "epsilon by state": mc(acting("self.epsilon = 100 / (100 + self.n[s].sum())")),
        "softmax": mc(softmax(1)),
        "softmax that can overflow": mc(acting("p = np.exp(self.q[s] / 0.1); return self.rng.choice(self.actions, p=p / p.sum())")),
        "tiny epsilon": mc({"0.1, 0": "0.001, 0"}),
        "untried actions first": mc(acting("if not self.n[s].all(): return self.n[s].argmin()")),
        "None before a return": mc(table("[[None] * actions for _ in range(states)]"), {"[self.q[s][a] for": "[self.q[s][a] or 0 for", AVERAGE: "old = self.q[s][a] or 0; self.q[s][a] = old + (G - old) / self.n[s][a]"}),
        "cold softmax": mc(softmax(0.05)),
        "hot softmax": mc(softmax(20)),
        "upper confidence": mc(acting("return np.argmax(self.q[s] + 2 * np.sqrt(np.log(self.k + 2) / (self.n[s] + 1e-9)))")),
        "noise on ties": mc({PICK: "return np.argmax(row + self.rng.random(self.actions) * 1e-9)"}),
        "stored policy": STORED_POLICY,
        "the random module": mc({"self.rng.random()": "random.random()", PICK: "return random.choice(best)"}),
        "prints": "print('hello')\n" + mc(each_episode("print(episode)")),
        "a script as well": mc() + "if __name__ == '__main__':\n    raise SystemExit",
        "dataclass": "from __future__ import annotations\nimport dataclasses\n@dataclasses.dataclass\nclass Step:\n    state: int\n" + mc(),
    },
    "every-visit Monte Carlo, sample average": {
        "plain": mc(EVERY),
        "lists of returns": mc(EVERY, LISTS_OF_RETURNS),
        "forward pass": methods(FORWARD_PASS, {"(s, a) in seen": "False"}),
        "epsilon falls over a million episodes": mc(EVERY, falling_epsilon("1 - self.k / 1e6")),
        "random for a long time": mc(EVERY, falling_epsilon("1 if self.k < 50_000 else 0.1")),
    },
    "first-visit Monte Carlo, constant alpha": {
        **{size: mc(alpha(size)) for size in ("0.001", "0.05", "0.5", "0.9")},
        "32-bit": mc(alpha(0.01), table("np.full((states, actions), 5, np.float32)")),
        "optimistic and greedy": mc(alpha(0.1), table("np.full((states, actions), 5.0)"), GREEDY),
        "lazy and optimistic": mc(alpha(0.1), lazy("7.0")),
        "lazy and random": mc(alpha(0.1), lazy("self.rng.random()")),
        "lazy and not seeded": mc(alpha(0.1), lazy("np.random.default_rng().random()")),
        "keyed by pairs": mc(pairs_dict(0.0)),
        "keyed by pairs and optimistic": mc(pairs_dict(3.0)),
    },
    "every-visit Monte Carlo, constant alpha": {
        "backwards": mc(EVERY, alpha(0.2)),
        "forwards": methods(FORWARD_PASS, {"(s, a) in seen": "False"}, alpha(0.2)),
    },
    "first-visit Monte Carlo, decaying alpha": {
        "by episode and by count": mc(alpha("0.5 * 0.999**self.k / self.n[s][a] ** 0.6")),
        "the larger of two": mc(alpha("max(1 / self.n[s][a], 0.5 / (1 + self.k / 10))")),
        "a power of the count": mc(alpha("self.n[s][a] ** -0.7")),
        "with a floor": mc(alpha("max(0.05, 1 / self.n[s][a])")),
        "with a low floor": mc(alpha("max(0.05, 1 / self.n[s][a])"), table("np.ones((states, actions))")),
        "by episode": mc(alpha("0.5 * 0.99**self.k")),
        "slowly by episode": mc(alpha("0.5 * 0.9999**self.k")),
        "by update": mc(alpha("10 / (20 + self.n.sum())")),
        "by move": mc({EPISODE: "self.k += len(episode)"}, alpha("50 / (100 + self.k)")),
        "a prior with a weight": mc(table("np.full((states, actions), 2.0)"), alpha("1 / (self.n[s][a] + 1)")),
    },
    "best-return Monte Carlo": {
        "plain": mc(EVERY, {AVERAGE: "self.q[s][a] = G if self.n[s][a] == 1 else max(G, self.q[s][a])"}),
    },
    "off-policy Monte Carlo": {"plain": OFF_POLICY},
    "Q-learning": {
        "plain": td(),
        **{f"alpha {size}": td({"0.1 *": f"{size} *"}) for size in ("1", "0.005", "1 / self.n[s][a]", "self.n[s][a] ** -0.6", "100 / (200 + self.n.sum())")},
        "defaultdict": td(table("defaultdict(lambda: [0.0] * actions)")),
        "optimistic": td(table("np.full((states, actions), 20.0)")),
        "random values": td(table("rng.normal(size=(states, actions))")),
        "multiplies by a flag": td({LATER: "(not terminated) * "}),
        "clears the final state": td(table("np.ones((states, actions))"), {LATER: "", COUNT: "self.q[s2] *= not terminated"}),
        "epsilon falls": td(TD_FALLING_EPSILON),
        "softmax": td(softmax(0.5)),
        "after the episode": methods(AFTERWARDS),
        "after the episode, backwards": methods(AFTERWARDS, {"enumerate(episode)": "list(enumerate(episode))[::-1]"}),
        "learn as well": td() + "\n    def learn(self, episode):\n        self.epsilon *= 0.999\n",
    },
    "SARSA": {
        "chooses in observe": sarsa(),
        "small epsilon": sarsa({"0.1, 0": "0.01, 0"}),
        "alpha 1": sarsa({"0.1 *": "1 *"}),
        "defaultdict": sarsa(table("defaultdict(lambda: defaultdict(float))")),
        "waits for the next move": WAITS_FOR_ACTION,
        "updates in act": UPDATES_IN_ACT,
        "after the episode": methods(AFTERWARDS, {"].max()": "][episode[t + 1][1]]"}),
    },
    "Expected SARSA": {"plain": td(EXPECTED), "epsilon falls": td(EXPECTED, TD_FALLING_EPSILON)},
    "Q-learning, decaying alpha": {
        "by move and by count": td({COUNT: f"{COUNT}; {EPISODE}", "0.1 *": "0.99**self.k / self.n[s][a] ** 0.5 *"}),
    },
    "SARSA(lambda 0.8), constant alpha 0.1": {
        "accumulating": with_traces(COUNT),
        "replacing": with_traces("self.n[s][a] = 1"),
        "one in each state": with_traces("self.n[s] = 0; self.n[s][a] = 1"),
    },
    "first-visit Monte Carlo, sample average, in batches": {"of ten": mc(batches(10))},
    "every-visit Monte Carlo, sample average, in batches": {"of 500": mc(batches(500), EVERY)},
    "3-step Q-learning": {
        "plain": methods("""
            def learn(self, episode):
                for t, (s, a, _) in enumerate(episode):
                    G = sum(self.gamma**k * r for k, (_, _, r) in enumerate(episode[t : t + 3]))
                    if t + 3 < len(episode):
                        G += self.gamma**3 * self.q[episode[t + 3][0]].max()
                    self.q[s][a] += 0.1 * (G - self.q[s][a])
        """),
    },
    "3-step SARSA": {"plain": THREE_STEP},
    "a variant of Q-learning": {"Dyna-Q": DYNA, "double": DOUBLE},
}

FORWARDS = {LOOP: "range(len(episode))"}
WRONG = {
    "last-visit": {
        "plain": mc(LAST),
        "constant alpha": mc(LAST, alpha(0.1)),
        "lists of returns": mc(LAST, LISTS_OF_RETURNS, table("defaultdict(lambda: [0.0] * actions)")),
        "decaying alpha": mc(LAST, alpha("0.5 * 0.99**self.k")),
        "through observe": mc(LAST, BUFFERED),
    },
    "visits-by-state": {"plain": mc({FIRST: "s not in [x for x, _ in pairs[:t]]"})},
    "last-visit-by-state": {"plain": mc({FIRST: "s not in [x for x, _ in pairs[t + 1 :]]"})},
    "wrong-visit-test": {
        "keyed by the reward too": mc({FIRST: "episode.index((s, a, r)) == t"}),
        "inverted": mc({FIRST: "(s, a) in pairs[:t]"}),
    },
    "stops-at-repeat": {"plain": methods(FORWARD_PASS, {"continue": "break"})},
    "missing-gamma": {
        "plain": mc({RETURN: "G += r"}),
        "constant alpha": mc({RETURN: "G += r"}, alpha(0.05), EVERY),
        "Q-learning": td({TARGET: "r + later"}),
        "SARSA": sarsa({TARGET: "r + later"}),
    },
    "misplaced-gamma": {
        "plain": mc(MISPLACED),
        "constant alpha": mc(MISPLACED, alpha(0.1), lazy("0.0")),
        "on the reward": mc({RETURN: "G += self.gamma * r"}),
        "counted from 1": methods(FORWARD_PASS, {"gamma**k": "gamma ** (k + 1)"}),
        "Q-learning": td({TARGET: "self.gamma * (r + later)"}),
        "alpha by episode and by count": mc(MISPLACED, alpha("0.99**self.k / self.n[s][a] ** 0.6")),
    },
    "wrong-gamma-power": {
        "from the beginning": mc({RETURN: "G += self.gamma**t * r"}),
        "from the end": mc({RETURN: "G += self.gamma ** (len(episode) - 1 - t) * r"}),
    },
    "fixed-gamma": {
        "0.9": mc({"self.gamma * G": "0.9 * G"}),
        "0.99": mc({"self.gamma * G": "0.99 * G"}),
        "Q-learning": td({"self.gamma * later": "0.95 * later"}),
    },
    "forward-returns": {
        "plain": mc(FORWARDS),
        "with powers": mc(FORWARDS, {RETURN: "G += self.gamma**t * r"}),
        "constant alpha": mc(FORWARDS, EVERY, alpha(0.1)),
    },
    "whole-episode-return": {"plain": methods(FORWARD_PASS, {"episode[t:]": "episode"})},
    "reward-not-return": {
        "plain": mc({RETURN: "G = r"}),
        "the last reward": mc({RETURN: "G = episode[-1][2]"}),
        "Q-learning": td({TARGET: "r"}),
    },
    "rewards-off-by-one": {
        "late": methods(FORWARD_PASS, {"episode[t:]": "episode[t + 1 :]"}),
        "late, constant alpha": methods(FORWARD_PASS, {"episode[t:]": "episode[t + 1 :]"}, alpha(0.1)),
        "early": mc({RETURN: "G = episode[t - 1][2] + self.gamma * G"}),
    },
    "return-added-twice": {"plain": mc({RETURN: "G += r + self.gamma * G"})},
    "table-reset": {"plain": mc(each_episode("self.q[:] = self.n[:] = 0"))},
    "skipped-rewards": {"plain": mc({RETURN: f"G = r + self.gamma * G if {FIRST} else G"})},
    "return-not-reset": {
        "plain": mc({"G = 0.0": "G = getattr(self, 'G', 0.0)", RETURN: f"self.G = {RETURN}"}),
        "constant alpha": mc({"G = 0.0": "G = getattr(self, 'G', 0.0)", RETURN: f"self.G = {RETURN}"}, alpha(0.1)),
    },
    "visits-not-reset": {"plain": methods(FORWARD_PASS, {"seen = set()": "seen = vars(self).setdefault('seen', set())"})},
    "episode-not-reset": {"plain": mc(BUFFERED, {"            self.moves = []\n": ""})},
    "skips-first-move": {
        "plain": mc({LOOP: "range(len(episode) - 1, 0, -1)"}),
        "constant alpha": mc({LOOP: "range(len(episode) - 1, 0, -1)"}, alpha(0.1)),
    },
    "skips-last-move": {
        "plain": mc({LOOP: "reversed(range(len(episode) - 1))"}),
        "Q-learning": td({COUNT: "if terminated: return"}),
    },
    "one-move-only": {"plain": mc({FIRST: "t == 0"})},
    "counts-reset": {
        "plain": mc(each_episode("self.n[:] = 0")),
        "every-visit": mc(EVERY, each_episode("self.n[:] = 0")),
        "lists of returns": mc(LISTS_OF_RETURNS, each_episode("self.returns.clear()")),
        "no average at all": mc({AVERAGE: "self.q[s][a] = G"}),
    },
    "shared-counts": {
        "by state": mc({"/ self.n[s][a]": "/ self.n[s].sum()"}),
        "by episode": mc({"/ self.n[s][a]": "/ self.k"}),
        "aliased": mc({N: "self.n = [[0] * actions] * states"}),
        "sums": mc(SUMS, {"/ self.n[s, a]": "/ self.n[s].sum()"}),
    },
    "shared-returns": {"plain": mc(LISTS_OF_RETURNS, {"defaultdict(list)": "[[[]] * actions for _ in range(states)]", "returns[s, a]": "returns[s][a]"})},
    "counts-every-visit": {"plain": methods(FORWARD_PASS, {"        self.n[s][a] += 1\n": "        pass\n", "if (s, a) in seen:": "self.n[s][a] += 1\n            if (s, a) in seen:"})},
    "count-off-by-one": {"plain": mc({N: "self.n = np.ones((states, actions))"})},
    "sum-not-average": {"plain": mc({AVERAGE: "self.q[s][a] += G"})},
    "wrong-sign": {"plain": mc(alpha(-0.1)), "reward": mc({RETURN: "G = self.gamma * G - r"}), "SARSA": sarsa({"r + self": "r - self"}), "Q-learning": td({"+= 0.1": "-= 0.1"})},
    "wrong-step": {
        "no difference": mc({AVERAGE: "self.q[s][a] += G / self.n[s][a]"}),
        "no brackets": mc({AVERAGE: "self.q[s][a] += G - self.q[s][a] / self.n[s][a]"}),
        "Q-learning without the difference": td({" - self.q[s][a])": ")"}),
        "Q-learning without the plus": td({"+= 0.1": "= 0.1"}),
    },
    "integer-q": {
        "plain": mc(table("np.zeros((states, actions), int)")),
        "constant alpha": mc(table("np.full((states, actions), 5)"), alpha(0.1)),
        "floor division": mc({") / self.n": ") // self.n"}),
        "Q-learning": td(table("np.full((states, actions), 0)")),
    },
    "aliased-rows": {
        "lists": mc(table("[[0.0] * actions] * states")),
        "fromkeys": mc(table("dict.fromkeys(range(states), np.zeros(actions))")),
        "defaultdict": mc(table("defaultdict(lambda row=np.zeros(actions): row)")),
        "Q-learning": td(table("[[0.0] * actions] * states")),
    },
    "folded-states": {
        **{f"modulo {size}": mc(acting(f"s %= {size}"), {"episode[t]": f"episode[t]; s %= {size}"}) for size in (4, 100, 4096)},
        "a small table": mc(table("np.zeros((64, actions))"), acting("s %= 64"), {"episode[t]": "episode[t]; s %= 64"}),
        "a dict": mc(table("defaultdict(lambda: np.zeros(actions))"), acting("s %= 997"), {"episode[t]": "episode[t]; s %= 997"}),
        "a helper": HELPER.replace("(state,", "(hash(state) % 256,") + mc(table("Table()")),
    },
    "whole-row-updated": {"plain": mc({"self.q[s][a] +=": "self.q[s] +="})},
    "never-learns": {"plain": mc({AVERAGE: "value = self.q[s][a]; value += G"})},
    "argmax-ties": {
        "plain": mc(ARGMAX),
        "the last": mc({PICK: "return best[-1]"}),
        "defaultdict": mc(ARGMAX, table("defaultdict(lambda: np.zeros(actions))"), alpha(0.1)),
        "optimistic": mc(ARGMAX, table("np.full((states, actions), 5.0)")),
        "lazy and optimistic": mc(ARGMAX, lazy("5.0"), alpha(0.1)),
        "epsilon falls": mc(ARGMAX, falling_epsilon("max(0.05, self.epsilon * 0.9995)")),
        "unless all are equal": mc({PICK: "return self.rng.choice(best) if len(best) == self.actions else best[0]"}),
        "Q-learning": td(ARGMAX),
        "SARSA": sarsa(ARGMAX),
    },
    "ties-among-all": {"plain": mc({PICK: "return best[0] if len(best) == 1 else self.rng.integers(self.actions)"})},
    "not-greedy": {
        "the worst": mc({"max(row)": "min(row)"}),
        "random": mc({"0.1, 0": "1.0, 0"}),
        "inverted": mc({"< self.epsilon": "> self.epsilon"}),
        "inverted, and epsilon falls": mc({"< self.epsilon": "> self.epsilon"}, falling_epsilon("self.epsilon * 0.995")),
        "best begins at 0": mc({"== max(row)]": "== max(0, *row)] or [0]"}),
        "the index among the best": mc({PICK: "return self.rng.integers(len(best))"}),
        "another state": mc({"[self.q[s][a] for": "[self.q[0][a] for"}),
    },
    "never-explores": {"plain": mc(GREEDY), "Q-learning": td(GREEDY)},
    "prior-wiped-out": {"plain": mc(GREEDY, table("np.full((states, actions), 5.0)"))},
    "unexplored-action": {
        "the last": mc({"integers(self.actions)": "integers(self.actions - 1)"}),
        "always four": mc({"integers(self.actions)": "integers(4)"}),
    },
    "bootstraps-past-terminal": {
        "Q-learning": td({LATER: ""}),
        "optimistic": td({LATER: ""}, table("np.full((states, actions), 3.0)")),
        "defaultdict": td({LATER: ""}, table("defaultdict(lambda: [0.0] * actions)")),
        "SARSA": sarsa({f"later = {LATER}self.q[s2][self.chosen]": "later = self.q[s2][self.choose(s2) if terminated else self.chosen]"}),
        "Expected SARSA": td(EXPECTED, {LATER: ""}),
    },
    "terminated-inverted": {"plain": td({"if terminated": "if not terminated"})},
    "overwrites-at-end": {"plain": td({"0.1 *": "(1 if terminated else 0.1) *"})},
    "wrong-next-state": {"plain": td({"q[s2]": "q[s]"})},
    "wrong-next-value": {"min": td({MAX: "self.q[s2].min()"}), "same action": td({MAX: "self.q[s2][a]"}), "whole table": td({MAX: "self.q.max()"})},
    "mean-next-value": {"plain": td({MAX: "self.q[s2].mean()"})},
    "argmax-for-max": {"plain": td({MAX: "self.q[s2].argmax()"})},
    "next-action-not-taken": {"plain": td({MAX: "self.q[s2][self.act(s2)]"})},
    "last-visit misplaced-gamma": {"plain": mc(LAST, MISPLACED)},
    "last-visit argmax-ties": {"plain": mc(LAST, ARGMAX)},
    "missing-gamma forward-returns": {"plain": mc(FORWARDS, {RETURN: "G += r"})},
    "argmax-ties never-explores": {"plain": mc(ARGMAX, GREEDY)},
    "wrong-update": {
        "traces not reset": with_traces(COUNT, fade="self.gamma * 0.8"),
        "clips rewards": mc({RETURN: "G = np.clip(r, -5, 5.5) + self.gamma * G"}),
        "ends on a positive reward": td({"if terminated": "if r > 0"}),
        "the median": mc(LISTS_OF_RETURNS, {"np.mean": "np.median"}),
        "only ten moves": methods(FORWARD_PASS, {"episode[t:]": "episode[t : t + 10]"}),
        "skips returns of 0": mc({FIRST: f"G and {FIRST}"}),
        "Q-learning that only rises": td({TD_UPDATE: "self.q[s][a] += 0.1 * max(0, r + self.gamma * later - self.q[s][a])"}),
    },
    "crashes": {
        "in learn": mc({"episode[t]": "episode[t + 1]"}),
        "a count that overflows": mc({N: "self.n = np.zeros((states, actions), np.int8)"}),
        "a float action": mc({PICK: "return float(best[0])"}),
        "no action": mc({PICK: "pass"}),
        "an action too many": mc({"integers(self.actions)": "integers(self.actions + 1)"}),
        "q transposed": mc(table("np.zeros((actions, states))")),
        "q by state only": mc(table("np.zeros(states)")),
        "no q": mc({"self.q": "self.Q"}),
        "no learn": HEAD,
        "no class": "x = 1",
        "bad syntax": "class Agent\n",
        "other arguments": mc({", gamma, rng):": "):"}),
        "exits": mc({EPISODE: "raise SystemExit(3)"}),
    },
}
# fmt: on
