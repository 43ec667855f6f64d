"""Which settings still apply when a user's agent does the learning."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from mcterm.errors import McTermError
from mcterm.learn.settings import PRESETS, SPECS, Settings, dashed

_LEFT_TO_THE_AGENT = ("final_gamma", "stall_moves", "initial_q", "prior", "prior_weight")


def without_method(chosen: Mapping[str, Any]) -> dict[str, Any]:
    """The choices that set the task, and not those that say how to learn it."""
    return {
        name: value
        for name, value in chosen.items()
        if SPECS[name].group not in ("learning", "exploring") and name not in _LEFT_TO_THE_AGENT
    }


def settings_with_agent(settings: Settings, *, has_prior: bool) -> Settings:
    """The method is the agent's own, so for the rest of the program it is the plainest one."""
    chosen = settings.differences(PRESETS[settings.preset])
    unused = [name for name in chosen if name not in ("agent", *without_method(chosen))]
    for name in [*unused, "initial_q"] if has_prior else unused:
        raise McTermError(
            f"{dashed(name)} is for the built-in learner; set it in {settings.agent} instead"
        )
    return replace(settings, update="average", visits="first", starts="start", epsilon=0.0)
