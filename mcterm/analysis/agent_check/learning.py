"""Finding the rule, with the fewest bugs, that gives the same values as the agent."""

from collections.abc import Callable, Iterator
from dataclasses import replace
from itertools import combinations, product
from typing import Any, NamedTuple

from mcterm.analysis.agent_check import bugs, other_rules
from mcterm.analysis.agent_check.bugs import Bug
from mcterm.analysis.agent_check.report import Example, Fault, Report
from mcterm.analysis.agent_check.rules import (
    Mismatch,
    Rule,
    accumulating,
    best_ahead,
    best_so_far,
    every_visit,
    first_visit,
    mismatches,
    replacing,
    replacing_in_state,
    taken_ahead,
    worst_ahead,
)
from mcterm.analysis.agent_check.scripts import scripts, smaller
from mcterm.analysis.agent_check.step_sizes import REPEATED, StepSizes, measure
from mcterm.analysis.agent_check.subject import END, Subject, Transcript

UNKNOWN = Fault(
    "wrong-update",
    "Its values follow none of the rules that the check knows",
    "Work through the example by hand, and print your agent's numbers beside yours.",
)


class Guess(NamedTuple):
    right: Rule
    flaws: tuple[tuple[Bug, dict[str, Any]], ...] = ()

    def rule(self, without: Bug | None = None) -> Rule:
        forms = [form for bug, form in self.flaws if bug is not without]
        parts = {name: part for form in forms for name, part in form.items()}
        if "step_size" in parts:
            parts["second_clock"] = ""
        return replace(self.right, **parts)


def check_learning(subject: Subject) -> Report:
    steps = measure(subject)
    transcripts = [subject.transcript(script) for script in (*scripts(steps.first), REPEATED)]
    fits = _fitter(transcripts)
    exact, loose = _right_rules(subject, steps)

    def search(rules: list[Rule], flaws: int) -> Guess | None:
        return next((guess for guess in _guesses(rules, flaws) if fits(guess.rule())), None)

    guess = search(exact + _rare_rules(steps), 0) or search(exact, 1) or search(loose, 0)
    if not guess and (name := other_rules.recognise(subject, transcripts)):
        return Report(name, [])
    guess = guess or search(exact, 2) or search(loose, 1)
    if guess and guess.flaws and not _is_expected_sarsa(subject, guess):
        faults = [
            Fault(*bug[:3], example=_example(subject, transcripts, guess.rule(bug), guess.right))
            for bug, _ in guess.flaws
        ]
        return Report(None, faults)
    if guess and not (guess.right.is_one_step and subject.chooses):
        return Report(guess.right.name, [])
    if guess and (report := other_rules.tell_bootstraps_apart(subject, guess.right)):
        return report
    # An agent that is right on the smallest scripts is most likely meant to follow that rule.
    nearest = max(exact, key=lambda rule: [not any(mismatches(rule, t)) for t in transcripts])
    example = _example(subject, transcripts, nearest, nearest)
    return Report(None, [UNKNOWN._replace(example=example)])


def _right_rules(subject: Subject, steps: StepSizes) -> tuple[list[Rule], list[Rule]]:
    """Those that give exact values, and those that give only bounds."""
    monte_carlo = [
        schedule.rule(f"{name} Monte Carlo", backwards=backwards, visits=visits)
        for schedule in steps.schedules(monte_carlo=True)
        for name, visits in (("first-visit", first_visit), ("every-visit", every_visit))
        for backwards in (True, False)
    ]
    bootstrapping = [
        schedule.rule(name, backwards=backwards, ahead=ahead)
        for schedule in steps.schedules(monte_carlo=False)
        for name, ahead in (("Q-learning", best_ahead), ("SARSA", taken_ahead))
        for backwards in ((False,) if subject.chooses else (False, True))
        # Backwards and with α 1, SARSA is only a way of keeping the latest return.
        if not (backwards and ahead is taken_ahead and schedule.name == "constant alpha 1")
    ]
    exact = bootstrapping if subject.chooses else monte_carlo + bootstrapping
    exact = [replace(rule, first_q=steps.first_q) for rule in exact]
    loose = [replace(rule, lowest_ahead=worst_ahead) for rule in exact if rule.ahead is best_ahead]
    return exact, loose if subject.chooses else []


def _rare_rules(steps: StepSizes) -> list[Rule]:
    schedules, decay = steps.schedules(monte_carlo=False), steps.trace_decay
    sarsa: dict[str, Any] = {"ahead": taken_ahead, "first_q": steps.first_q}
    return [
        *(
            Rule("best-return Monte Carlo", fold=best_so_far, visits=visits)
            for visits in (first_visit, every_visit)
        ),
        *(
            schedule.rule(f"{n}-step {name}", lookahead=n, ahead=ahead, first_q=steps.first_q)
            for schedule in schedules
            for name, ahead in (("SARSA", taken_ahead), ("Q-learning", best_ahead))
            for n in range(2, 11)
        ),
        *(
            schedule.rule(f"SARSA(lambda {decay:.3g})", trace=trace, trace_decay=decay, **sarsa)
            for schedule in schedules
            for trace in (accumulating, replacing, replacing_in_state)
            if schedule.name.startswith("constant") and 1e-3 < decay < 1.0002
        ),
    ]


def _guesses(rules: list[Rule], flaws: int) -> Iterator[Guess]:
    for known, is_monte_carlo in ((bugs.MONTE_CARLO, True), (bugs.TEMPORAL_DIFFERENCE, False)):
        family = [rule for rule in rules if (rule.ahead is None) == is_monte_carlo]
        if flaws > 1:  # which is slow, so the unusual ways to count are left out
            family = [rule for rule in family if rule.clock in ("pair", "episode")]
        if any(rule.lowest_ahead for rule in family):  # other bugs could hide between its bounds
            known = [bug for bug in known if bug.forms[0].keys() & {"at_end", "gamma", "target"}]
        for chosen in combinations(known if family else (), flaws):
            for forms in product(*(bug.forms for bug in chosen)):
                if len({name for form in forms for name in form}) == sum(map(len, forms)):
                    yield from (Guess(r, tuple(zip(chosen, forms, strict=True))) for r in family)


def _fitter(transcripts: list[Transcript]) -> Callable[[Rule], bool]:
    order = list(transcripts)

    def fits(rule: Rule) -> bool:
        for index, transcript in enumerate(order):
            if any(mismatches(rule, transcript)):
                order.insert(0, order.pop(index))  # it is likely to refute the next guess too
                return False
        return True

    return fits


def _is_expected_sarsa(subject: Subject, guess: Guess) -> bool:
    """While ε is 1, the expected value of the next state is its mean."""
    only_mean = [bug for bug, _ in guess.flaws] == [bugs.MEAN_AHEAD]
    return only_mean and other_rules.begins_at_random(subject)


def _example(subject: Subject, transcripts: list[Transcript], test: Rule, right: Rule) -> Example:
    """The smallest script on which the agent differs from `test`, and from the right rule too."""

    def difference(transcript: Transcript, rule: Rule) -> Mismatch | None:
        places = {mismatch[:3] for mismatch in mismatches(rule, transcript)}
        return next((each for each in mismatches(right, transcript) if each[:3] in places), None)

    if not any(difference(transcript, test) for transcript in transcripts):
        test = right
    found = next((t for t in transcripts if difference(t, test)), None)
    if found is None:
        return Example(0.5, [], 0, 0, 0, 0)
    while shorter := next(
        (t for t in map(subject.transcript, smaller(found.script)) if difference(t, test)), None
    ):
        found = shorter
    mismatch = difference(found, test)
    assert mismatch is not None
    gamma, episodes, end = found.script
    note = f"The rule for comparison is {right.name}."
    if end != END:
        note = f"The last move has terminated=True and next_state={end}. {note}"
    return Example(gamma, episodes[: mismatch.episode + 1], *mismatch[1:], note)
