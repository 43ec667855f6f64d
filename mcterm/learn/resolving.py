"""Turn every "auto" in the settings into a definite method for a given kind of world."""

import math
from dataclasses import dataclass, replace
from typing import TYPE_CHECKING

from mcterm.errors import McTermError
from mcterm.learn.certainty import are_certain
from mcterm.learn.method import IMPORTANCE, VISITS, Hyperparameters, Method
from mcterm.learn.rules import UPDATES, best
from mcterm.learn.settings import GUIDED_STARTS, MAX_STEP_LIMIT, Settings
from mcterm.learn.starts import way_to_explore

if TYPE_CHECKING:
    from mcterm.world.stepped import SteppedWorld

TEMPORAL_DIFFERENCE = tuple(name for name, rule in UPDATES.items() if rule.bootstraps)
AVERAGING = ("average", "constant")
NEGLIGIBLE = 1e-13  # a discount


@dataclass(frozen=True)
class Kind:
    """The few facts about a world that decide which method suits it."""

    states: int | None  # None for an environment that can only be stepped from its own start
    deterministic: bool = False
    wandering_is_free: bool = True  # so that without a discount nothing would hurry the robot


def stepped_kind(world: "SteppedWorld", settings: Settings) -> Kind:
    """Only a run that could go on foot has to find out more."""
    update = _suitable_update(settings, Kind(None, deterministic=True))
    could_walk = update == "best" and settings.starts in ("auto", "on-foot")
    if not (could_walk and are_certain(world.repeated_moves)):
        return Kind(None)
    rewards = [reward for *_, next_key, reward in world.repeated_moves if next_key is not None]
    return Kind(None, deterministic=True, wandering_is_free=max(rewards, default=0) >= 0)


def resolve(settings: Settings, kind: Kind, *, has_prior: bool = False) -> Settings:
    """The same settings with the learner's "auto" values filled in."""
    update = _suitable_update(settings, kind)
    starts = settings.starts if settings.starts != "auto" else _suitable_starts(update, kind)
    is_guided = starts in GUIDED_STARTS
    if settings.epsilon is None and settings.epsilon_schedule != "constant":
        settings = replace(settings, epsilon=0.5)
    elif settings.epsilon is None and not (kind.states or is_guided) and settings.update == "auto":
        # With no exploring starts, the exploring has to be done early, by ε.
        settings = replace(settings, epsilon=0.5, epsilon_schedule="exponential")
    gamma = 0.99 if kind.wandering_is_free else 1.0
    gamma = gamma if settings.gamma is None else settings.gamma
    states = kind.states or 5000
    # A task that never ends needs room for its returns to stop changing.
    limit, endless = 2 * states, 2 * horizon_of(gamma) if gamma < 1 else 0
    if update == "rounds":
        # Slip makes routes longer, and rounds must see even a poor policy's episodes through.
        limit += 6 * min(states, 20_000) + endless
    elif starts == "on-foot":
        # One episode can search the whole world.
        limit = 8 * states + endless
    weighs_prior = (has_prior or settings.prior != "none") and update == "average"
    defaults = {
        "step_size": 0.1,
        "epsilon": 0.0 if is_guided else 0.1,
        "gamma": gamma,
        "step_limit": min(max(1000, limit), MAX_STEP_LIMIT),
        "prior_weight": 5.0 if weighs_prior else 0.0,
    }
    visits = settings.visits
    if visits == "auto":
        visits = UPDATES[update].visits
    missing = {name: value for name, value in defaults.items() if getattr(settings, name) is None}
    resolved = settings.changed({"update": update, "starts": starts, "visits": visits, **missing})
    _refuse_contradictions(resolved, kind)
    return resolved


def _suitable_update(settings: Settings, kind: Kind) -> str:
    """Asking for part of a method, such as a step size, asks for a method that has that part."""
    if settings.update != "auto":
        return settings.update
    if settings.step_size is not None or settings.step_size_end is not None:
        return "constant"
    if settings.asks_for_averages:
        return "average"
    if kind.deterministic:
        return "best"
    return "rounds" if kind.states and settings.starts in ("auto", "frontier") else "average"


def _suitable_starts(update: str, kind: Kind) -> str:
    if update == "best" and kind.deterministic:
        return "on-foot"
    return "frontier" if kind.states and update in ("best", "rounds") else "start"


def _refuse_contradictions(settings: Settings, kind: Kind) -> None:
    update = settings.update
    off_policy = settings.importance != "off"
    needs_returns = settings.rollback or settings.final_gamma is not None
    contradictions = {
        "this environment can only begin at its own start, so starts must be start or on-foot": (
            not kind.states and settings.starts not in ("start", "on-foot")
        ),
        "update rounds needs frontier starts and first visits": (
            update == "rounds" and (settings.starts, settings.visits) != ("frontier", "first")
        ),
        f"frontier starts need update best or rounds, not {update}": (
            settings.starts == "frontier" and update not in ("best", "rounds")
        ),
        "starts on-foot needs update best, and so moves that are certain": (
            settings.starts == "on-foot" and update != "best"
        ),
        f"{update} needs a table of the world's rules, and this environment can only be stepped": (
            not kind.states and UPDATES[update].plans
        ),
        "dyna-q needs starts start": UPDATES[update].keeps_model and settings.starts != "start",
        f"batch and importance need update average or constant, not {update}": (
            update not in AVERAGING and (settings.batch > 1 or off_policy)
        ),
        "importance needs update average and batch 1": (
            off_policy and (update != "average" or settings.batch > 1)
        ),
        f"rollback and final-gamma need whole returns, which {update} does not use": (
            update in TEMPORAL_DIFFERENCE and needs_returns
        ),
        "switch-after needs visits first, and update average or constant": (
            settings.switch_after is not None
            and (settings.visits != "first" or update not in AVERAGING)
        ),
        "stall-ends needs stall-moves": settings.stall_ends and not settings.stall_moves,
        "shaping needs one discount, so leave final-gamma on auto": (
            settings.shaping > 0 and settings.final_gamma is not None
        ),
    }
    for message, applies in contradictions.items():
        if applies:
            raise McTermError(message)


def horizon_of(gamma: float) -> int:
    if gamma == 1:
        return MAX_STEP_LIMIT
    return min(math.ceil(math.log(NEGLIGIBLE) / math.log(max(gamma, NEGLIGIBLE))), MAX_STEP_LIMIT)


def method_name(settings: Settings) -> str:
    """The resolved method in words."""
    visits = f"{settings.visits}-visit"
    if settings.visits == "last":
        visits += " (tutorial bug)"
    elif settings.switch_after is not None:
        visits = "first- then every-visit"
    step_size = f"α {settings.step_size:g}"
    if settings.step_size_end is not None:
        step_size += f" to {settings.step_size_end:g}"
    planning_steps = f"planning steps {settings.planning_steps}"
    title = UPDATES[settings.update].title
    name = title.format(visits=visits, step_size=step_size, planning_steps=planning_steps)
    if settings.importance != "off":
        name += f", {settings.importance} importance sampling"
    name = ", ".join(filter(None, [name, way_to_explore(settings.starts).TITLE]))
    return name[0].upper() + name[1:]


def method_for(settings: Settings, actions: int, outcomes: int, fixed_policy: bool) -> Method:
    rule = UPDATES[settings.update]
    # Under weighted importance sampling, an untried action that leads nowhere would never be put
    # right, as no episode carries any weight.
    is_weighted = settings.importance == "weighted"
    return Method(
        actions=actions,
        outcomes=outcomes,
        update=list(UPDATES).index(rule.name),
        bootstraps=rule.bootstraps,
        needs_next_action=rule.needs_next_action,
        needs_the_end=rule.needs_the_end,
        only_rises=rule.function is best,
        trusts_first_values=rule.trusts_first_values and not is_weighted,
        visits=VISITS.index(settings.visits),
        importance=IMPORTANCE.index(settings.importance),
        explores=bool(settings.epsilon),
        discounts=settings.gamma != 1,
        has_final_gamma=settings.final_gamma is not None,
        batches=settings.batch > 1,
        rolls_back=settings.rollback,
        watches_stalls=settings.stall_moves > 0,
        fixed_policy=fixed_policy or rule.in_rounds,
    )


def hyperparameters_for(settings: Settings) -> Hyperparameters:
    assert settings.epsilon is not None and settings.gamma is not None, "settings are resolved"
    assert settings.step_size and settings.step_limit and settings.prior_weight is not None
    decay, every = {
        "constant": (0.0, 1),
        "exponential": (-1 / settings.epsilon_episodes, 1),
        "stepped": (math.log(max(settings.epsilon_factor, 1e-300)), settings.epsilon_episodes),
    }[settings.epsilon_schedule]
    step_size_end = settings.step_size_end
    return Hyperparameters(
        seed=settings.seed,
        step_size=settings.step_size,
        step_size_end=settings.step_size if step_size_end is None else step_size_end,
        step_size_episodes=settings.step_size_episodes,
        batch=settings.batch,
        epsilon=settings.epsilon,
        epsilon_floor=min(settings.epsilon_floor, settings.epsilon),
        epsilon_decay=decay,
        epsilon_every=every,
        gamma=settings.gamma,
        final_gamma=settings.gamma if settings.final_gamma is None else settings.final_gamma,
        horizon=horizon_of(settings.gamma),
        step_limit=settings.step_limit,
        limit_penalty=settings.limit_penalty,
        stall_moves=settings.stall_moves,
        stall_ends=settings.stall_ends,
        prior_weight=settings.prior_weight,
        planning_steps=settings.planning_steps if UPDATES[settings.update].keeps_model else 0,
    )
