"""The whole check of one agent. A file is checked in a process of its own."""

import random
import warnings

import numpy as np

from mcterm.analysis.agent_check.acting import check_acting
from mcterm.analysis.agent_check.learning import check_learning
from mcterm.analysis.agent_check.other_rules import recognise_batches
from mcterm.analysis.agent_check.report import Fault, Report, spelled
from mcterm.analysis.agent_check.subject import Subject
from mcterm.analysis.agent_check.table import check_table
from mcterm.learn.agent_code import AgentCode, AgentError, AgentFile, blaming
from mcterm.learn.user_agent.process import AgentProcess, Hang

CALL_SECONDS = 3.0
TOTAL_SECONDS = 90.0


def check_agent(code: AgentCode) -> Report:
    if not isinstance(code, AgentFile):
        return Examiner(code).report()
    process = AgentProcess(Examiner, code, patience=CALL_SECONDS)
    try:
        process.ask("seeded_report")
        report: Report | None = process.answer(TOTAL_SECONDS)
        if report is None:
            raise Hang(f"{code.name}: the check was not over after {TOTAL_SECONDS:g} seconds")
    except Hang as error:
        advice = 'Look for a loop that never ends. Put scripts under `if __name__ == "__main__":`.'
        return Report(None, [Fault("hangs", "It hangs, or is very slow", advice, str(error))])
    except AgentError as error:
        return Report(None, [_crash(str(error))])
    finally:
        process.close()
    return report


class Examiner:
    def __init__(self, code: AgentCode) -> None:
        self._subject = Subject(code)

    def seeded_report(self) -> Report:
        """The same report each time, even for an agent that uses the global generators."""
        random.seed(0)
        np.random.seed(0)  # noqa: NPY002
        return self.report()

    def report(self) -> Report:
        subject, rule, faults = self._subject, None, list[Fault]()
        try:
            with blaming(subject.code), warnings.catch_warnings(action="ignore"):
                subject.get_to_know()
                if fault := check_table(subject):
                    if fault.name == "never-learns" and (rule := recognise_batches(subject)):
                        return Report(rule, [])
                    return Report(None, [fault])
                rule, faults = check_learning(subject)
                if not {fault.name for fault in faults} & _SPOILS_VALUES:
                    faults += check_acting(subject, rule)
        except AgentError as error:
            episode = f". The episode was {spelled(subject.latest)}" if subject.latest else ""
            faults.append(_crash(f"{error}{episode}"))
        return Report(rule, faults)


# With these, the agent cannot be taught the values that the tests of `act` need.
_SPOILS_VALUES = {
    "wrong-update",
    "wrong-sign",
    "wrong-step",
    "skips-first-move",
    "skips-last-move",
    "rewards-off-by-one",
    "wrong-visit-test",
    "episode-not-reset",
}


def _crash(message: str) -> Fault:
    return Fault("crashes", "It fails with an error", "Mend that first, then check again.", message)
