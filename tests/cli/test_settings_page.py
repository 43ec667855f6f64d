"""docs/settings.md is written by this module, from the settings object."""

from dataclasses import asdict
from itertools import groupby
from pathlib import Path

from mcterm.learn.settings import PRESETS, SPECS, Settings, dashed, spelled

PAGE = Path(__file__).parents[2] / "docs/settings.md"
COMMAND = "python -m tests.cli.test_settings_page"
INTRODUCTION = f"""<!-- Generated from mcterm/learn/settings.py by: {COMMAND} -->
# Settings

Each setting is a flag (`--step-size 0.2`), a keyword in [Python](python.md) (`step_size=0.2`) and
a row of the [app](app.md)'s settings panel. `auto` is `None` in Python for a number, and `on` and
`off` are `True` and `False`. [Methods](methods.md) explains what the settings do.

A flag overrides the [maze file](mazes.md), which overrides the preset. Settings that contradict
each other are refused. Those marked † cannot change once a run has begun."""


def page():
    parts, defaults = [INTRODUCTION], asdict(Settings())
    for group, names in groupby(SPECS, lambda name: SPECS[name].group):
        rows = [f"## {group.title()}\n", "| Flag | Default | Accepts | Meaning |", "|---" * 4 + "|"]
        for name in names:
            spec, default = SPECS[name], spelled(defaults[name])
            flag = f"`--{dashed(name)}`" + (" †" if spec.restarts else "")
            rows.append(f"| {flag} | {default} | {spec.accepts} | {spec.help} |")
        parts.append("\n".join(rows))
    rows = ["## Presets\n", "| Preset | What it sets |", "|---|---|"]
    for preset, settings in PRESETS.items():
        changes = settings.differences(Settings(preset=preset))
        flags = " ".join(f"`--{dashed(name)} {spelled(value)}`" for name, value in changes.items())
        rows.append(f"| `{preset}` | {flags or 'The defaults above'} |")
    return "\n\n".join([*parts, "\n".join(rows)]) + "\n"


def test_the_page_is_current():
    assert PAGE.read_text("utf-8") == page(), f"docs/settings.md is stale; run: {COMMAND}"


if __name__ == "__main__":
    PAGE.write_text(page(), "utf-8")
