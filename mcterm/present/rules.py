"""A task's rules and a run's effort, in a few words."""

from mcterm.learn.settings import PRESETS
from mcterm.run.run import Run
from mcterm.run.task import Task
from mcterm.words import count, figure


def rules_in_force(task: Task) -> list[str]:
    """Whatever is not as in a plain maze, such as "slip 0.2" and "pit -10"."""
    settings, plain, phrases = task.settings, PRESETS["auto"], []
    for name in task.world.rules:
        value, words = getattr(settings, name), name.removesuffix("_reward").replace("_", " ")
        if value is True:
            phrases.append(words)
        elif value != getattr(plain, name) and (value or name != "slip"):
            phrases.append(f"{words} {figure(value)}")
    if settings.gamma != 1:
        phrases.append(f"γ {figure(settings.gamma, 6)}")
    return phrases


def spent(run: Run) -> str:
    learner = run.learner
    return f"{count(run.episodes, learner.episode_unit)}, {count(run.work, learner.work_unit)}"
