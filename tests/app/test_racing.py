import pytest

import mcterm
from mcterm.errors import McTermError
from mcterm.learn.flags import parse_settings
from mcterm.learn.user_agent.template import Agent
from mcterm.run.run import Run
from mcterm.run.snapshot import Snapshot
from mcterm.session import racing


@pytest.mark.parametrize("world", ["open4", "russell", "CartPole-v1"])
@pytest.mark.parametrize(
    "chosen",
    [{}, {"preset": "textbook"}, {"preset": "classic"}, {"update": "q-learning"}, {"agent": Agent}],
)
def test_every_rival_can_run_and_the_first_is_another_method(world, chosen):
    run = mcterm.open_run(world, seed=7, **chosen)
    rivals = racing.rivals(Snapshot.of(run))
    others = [Run(run.task.source, rival.settings) for rival in rivals]
    assert others[0].method != run.method
    assert all(other.settings != run.settings and other.settings.seed == 7 for other in others)
    assert len({rival.key for rival in rivals}) == len(rivals)
    assert all(len(set(racing.names([run.settings, other.settings]))) == 2 for other in others)


def test_a_rival_keeps_the_rewards_and_discount_of_a_preset():
    run = mcterm.open_run("open4", preset="classic")
    rival = racing.typed_rival(run.task.source, run.settings, "--update sarsa")
    assert (rival.gamma, rival.goal_reward, rival.update) == (0.9, 10, "sarsa")
    with pytest.raises(McTermError, match="the same"):
        racing.typed_rival(run.task.source, run.settings, "gamma 0.9")


@pytest.mark.parametrize(
    "text",
    [
        "--step-reward -2 --rollback --update=sarsa",
        "step_reward=-2, rollback on, update sarsa",
        "rollback update SARSA step-reward -2e0",
    ],
)
def test_typed_settings_are_flags_with_or_without_dashes(text):
    assert parse_settings(text) == {"step_reward": -2, "rollback": True, "update": "sarsa"}


@pytest.mark.parametrize("text", ["epsilom 1", "--epsilon", "--help", "'"])
def test_bad_typed_settings_are_refused(text):
    with pytest.raises(McTermError):
        parse_settings(text)


def test_nobody_wins_until_the_other_has_had_as_many_steps():
    quick, slow = mcterm.train("open4"), mcterm.open_run("open4", preset="textbook", epsilon=0)

    def verdict():
        return racing.verdict([Snapshot.of(slow), Snapshot.of(quick)], ["slow", "quick"])

    assert verdict().winner is None
    slow.train(steps=quick.steps)
    assert verdict().winner == int(racing.first_solved(Snapshot.of(slow)) > quick.steps)
