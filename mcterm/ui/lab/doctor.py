"""The doctor's findings, each with a key that applies its fix."""

from typing import Any

from textual.app import ComposeResult
from textual.content import Content
from textual.screen import Screen
from textual.widgets import Label, OptionList

from mcterm.analysis.doctor import Finding, diagnose
from mcterm.analysis.doctor.agents import agent_report
from mcterm.analysis.probe import probe
from mcterm.run.run import Run
from mcterm.session.threads import in_thread
from mcterm.session.workspace import Workspace
from mcterm.ui.background import outcome, tell
from mcterm.ui.dialogs import Choice, ChoiceDialog

_HEALTHY = {
    True: "The referee finds the greedy policy optimal.",
    False: "Let it train on. If it gets stuck, the line under the picture will say so.",
}


class Findings(ChoiceDialog[Finding | None]):
    """The highlighted finding is spelled out below the list."""

    def __init__(self, findings: list[Finding], probed: str, can_fix: bool) -> None:
        choices: list[Choice[Finding | None]] = [
            Choice(str(number), finding.title, finding if can_fix and finding.fix else None)
            for number, finding in enumerate(findings, 1)
        ]
        super().__init__("Doctor", "", choices or [Choice("1", "Nothing is wrong, so far", None)])
        self._findings, self._probed = findings, probed
        if can_fix and any(finding.fix for finding in findings):
            self.hint = "enter applies the fix and starts afresh · esc closes"
        else:
            self.hint = "esc closes"

    def compose_body(self) -> ComposeResult:
        yield from super().compose_body()
        if self._findings:
            yield Label(id="finding")
        yield Label(self._probed, id="probe", markup=False)

    def on_option_list_option_highlighted(self, event: OptionList.OptionHighlighted) -> None:
        if self._findings:
            finding = self._findings[event.option_index]
            fix = (
                ("\n\nFix: ", "bold $text-success"),
                finding.advice,
                (f"\n{finding.flags}", "$text-muted"),
            )
            self.query_one("#finding", Label).update(Content.assemble(finding.evidence, *fix))


async def consult(screen: Screen[Any], workspace: Workspace) -> None:
    report = None

    def examine(run: Run) -> tuple[list[Finding], str]:
        findings, exact = diagnose(run), run.task.exact
        if report and not findings:
            return [], f"Your agent passes the check. It follows {report.rule}."
        if not findings:
            return [], _HEALTHY[run.is_optimal]
        return findings, str(probe(exact)) if exact and not report else ""

    if not (task := workspace.snapshot.task).has_route:
        tell(screen, f"No setting can help. {task.why_no_route}", "warning")
        return
    if (settings := workspace.snapshot.settings).agent:
        report = await outcome(screen, in_thread(lambda: agent_report(settings, wait=True)))
    found = await outcome(screen, workspace.session.submit(examine))
    can_fix = not workspace.opening.watching
    if found and (finding := await screen.app.push_screen_wait(Findings(*found, can_fix))):
        workspace.session.paused = False
        fixed = workspace.snapshot.settings.changed(finding.fix)
        await outcome(screen, workspace.restart(fixed, "doctor's fix"))
