"""The doctor on a user's agent: the agent check, and then faults in how the task is set."""

from concurrent.futures import Future
from functools import lru_cache
from threading import Thread

from mcterm.analysis.agent_check.checking import check_agent
from mcterm.analysis.agent_check.report import Report
from mcterm.analysis.doctor import set_up
from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.patient import Patient
from mcterm.learn.agent_code import AgentCode, AgentFile
from mcterm.learn.settings import Settings
from mcterm.run.run import Run, Stop


def agent_report(settings: Settings, *, wait: bool) -> Report | None:
    """None for a saved run, which has no code, or without `wait` if the check is not over."""
    code = settings.agent and settings.agent.code
    if not code:
        return None
    if not isinstance(code, AgentFile):
        return check_agent(code)
    future = _checking(code)
    return future.result() if wait or future.done() else None


def agent_findings(run: Run) -> list[Finding]:
    report = agent_report(run.settings, wait=run.waits_for_referee and run.stop != Stop.INTERRUPTED)
    found = [
        Finding(fault.name, fault.title, "\n".join(fault.evidence), fault.advice, {})
        for fault in (report.faults if report else ())
    ]
    if not (run.exact and run.task.has_route):
        return found
    patient = Patient(run)
    found += [finding for check in set_up.CHECKS for finding in check(patient)]
    if report and not found and patient.is_failing:
        found.append(_right_but_stuck(patient, report))
    return found


def _right_but_stuck(patient: Patient, report: Report) -> Finding:
    totals = patient.totals
    return Finding(
        "agent-stuck",
        "Your agent is right, but has not solved this world",
        f"It follows {report.rule}. It has tried {patient.coverage:.0%} of the moves, and "
        f"{totals.wins:,} of its {totals.episodes:,} episodes reached a goal.",
        "In its file, try more exploring or a constant alpha, which forgets the first bad returns."
        if totals.wins
        else "Random moves do not find this goal. Try a smaller maze, or a higher --step-limit.",
        {},
    )


@lru_cache(maxsize=16)
def _checking(code: AgentCode) -> Future[Report]:
    """In a daemon thread, so that an agent that hangs does not keep mcterm from ending."""
    future: Future[Report] = Future()

    def check() -> None:
        try:
            future.set_result(check_agent(code))
        except Exception as error:  # It was stopped or could not start, so ask again next time.
            _checking.cache_clear()
            future.set_exception(error)

    Thread(target=check, daemon=True).start()
    return future
