"""Why a run is failing, with the evidence and a change of settings that helps."""

from mcterm.analysis.doctor import set_up, training
from mcterm.analysis.doctor.finding import Finding
from mcterm.analysis.doctor.patient import Patient
from mcterm.run.run import Run

__all__ = ["Finding", "diagnose"]


def diagnose(run: Run) -> list[Finding]:
    """The finding to act on comes first. A healthy run has none."""
    if run.task.exact is None:
        found = list(training.too_many_buckets(run))
    else:
        found = _examined(Patient(run)) if run.task.has_route and run.exact else []
    trimmed = (_without_what_holds(finding, run) for finding in found)
    return [finding for finding in trimmed if finding.fix]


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


def _without_what_holds(finding: Finding, run: Run) -> Finding:
    """A setting may hold already because it was chosen, or because "auto" came to it."""
    chosen, resolved = run.settings, run.task.settings
    fix = {
        name: value
        for name, value in finding.fix.items()
        if value not in (getattr(chosen, name), getattr(resolved, name))
    }
    return finding._replace(fix=fix)
