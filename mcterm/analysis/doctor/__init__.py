"""Why a run is failing, with the evidence and a change of settings that helps."""

from functools import lru_cache

from mcterm.analysis.doctor import set_up, training
from mcterm.analysis.doctor.agents import agent_findings
from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.limits import out_of_reach
from mcterm.analysis.doctor.patient import Patient
from mcterm.errors import McTermError
from mcterm.learn.settings import Settings
from mcterm.run.run import Run
from mcterm.run.setting_up import make_task
from mcterm.run.task import Task

__all__ = ["Finding", "diagnose"]


def diagnose(run: Run) -> list[Finding]:
    """The finding to act on comes first. A healthy run has none."""
    if run.settings.agent:
        return agent_findings(run)
    if run.task.exact is None:
        return _with_new_fixes(run, list(training.too_many_buckets(run)))
    if not (run.task.has_route and run.exact):
        return []
    patient = Patient(run)
    found = _with_new_fixes(run, _examined(patient))
    return [out_of_reach(patient)] if not found and patient.is_at_its_limit else found


def _examined(patient: Patient) -> list[Finding]:
    found = [finding for check in set_up.CHECKS for finding in check(patient)]
    if not found:
        checks = training.CHECKS if patient.is_failing else ()
        return [finding for check in checks for finding in check(patient)]
    if [list(finding.fix) for finding in found] == [["gamma"]] and patient.is_failing:
        # No γ helps a robot that never sees the goal, so one fix has to cure both.
        both = [f._replace(fix={**f.fix, **found[0].fix}) for f in training.never_arrives(patient)]
        return both + found
    return found


def _with_new_fixes(run: Run, found: list[Finding]) -> list[Finding]:
    """Only those whose fix comes to another run than this one, each without what holds already."""
    kept = []
    for finding in found:
        fix = {name: to for name, to in finding.fix.items() if to != getattr(run.settings, name)}
        if _is_another_run(run.task, run.settings.changed(fix)):
            kept.append(finding._replace(fix=fix))
    return kept


@lru_cache(16)  # The app asks every second, and a large world takes longer than that to build.
def _is_another_run(task: Task, settings: Settings) -> bool:
    try:
        return make_task(task.source, settings, before=task).settings != task.settings
    except McTermError:
        return False
