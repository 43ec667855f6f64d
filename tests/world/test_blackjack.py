"""The table against the real Blackjack-v1, exactly: the deck is stacked in every possible way."""

from collections import Counter
from functools import cache
from itertools import product
from math import prod
from unittest.mock import patch

import gymnasium as gym
import pytest
from gymnasium.envs.toy_text import blackjack as real

from mcterm.world.blackjack import HIT, NATURAL, STICK
from mcterm.world.environment import environment_of
from mcterm.world.gym_worlds import gym_world
from tests.world.making import outcomes

CARDS = {card: real.deck.count(card) / len(real.deck) for card in set(real.deck)}
RULES = pytest.mark.parametrize(("natural", "sab"), list(product([False, True], repeat=2)))


def stacked(cards):
    deck = iter(cards)
    return patch.object(real, "draw_card", lambda _: next(deck))


@cache
def dealers_draws(shown):
    """One way to come to each final hand, with the chance of all the ways to come to it."""
    example, chance, hands = {}, Counter(), [[shown, card] for card in CARDS]
    while hands:
        hand = hands.pop()
        if real.sum_hand(hand) < 17:
            hands += [[*hand, card] for card in CARDS]
            continue
        result = real.score(hand), real.is_natural(hand)
        example.setdefault(result, hand)
        chance[result] += prod(CARDS[card] for card in hand[1:])
    return [(example[result], chance[result]) for result in example]


def label(hand, shown):
    ace = NATURAL if real.is_natural(hand) else int(real.usable_ace(hand))
    return real.sum_hand(hand), shown, ace


def played(game, hand, dealer, action, cards):
    game.player, game.dealer = list(hand), dealer[:2]
    with stacked(cards):
        _, reward, terminated, _, _ = game.step(action)
    return None if terminated else label(game.player, dealer[0]), reward


def table_world(env):
    return gym_world(environment_of(env), 6)


@RULES
def test_every_stick_and_hit(natural, sab):
    env = gym.make("Blackjack-v1", natural=natural, sab=sab)
    world, game = table_world(env), env.unwrapped
    number = {world.label(state): state for state in range(world.table.states)}
    hands = [hand for size in (2, 3) for hand in product(CARDS, repeat=size) if sum(hand) <= 21]
    examples = {label(hand, shown): hand for hand in hands for shown in CARDS}
    assert examples.keys() == number.keys()

    for (total, shown, ace), hand in examples.items():
        expected = {STICK: Counter(), HIT: Counter()}
        for dealer, chance in dealers_draws(shown):
            expected[STICK][played(game, hand, dealer, STICK, dealer[2:])] += chance
        for card, chance in CARDS.items():
            expected[HIT][played(game, hand, [shown, 2], HIT, [card])] += chance
        for action in (STICK, HIT):
            found = Counter()
            for chance, state, reward in outcomes(world.table, number[total, shown, ace], action):
                found[world.label(state) if state < len(number) else None, reward] += chance
            assert found == pytest.approx(expected[action], abs=1e-12)


def test_the_deal():
    env = gym.make("Blackjack-v1")
    world, expected = table_world(env), Counter()
    for shown, first, second in product(CARDS, repeat=3):
        with stacked([shown, 2, first, second]):
            (total, seen, usable), _ = env.reset()
        assert (total, seen, bool(usable)) == (
            *label([first, second], shown)[:2],
            1 in (first, second),
        )
        expected[label([first, second], shown)] += CARDS[shown] * CARDS[first] * CARDS[second]
    found = dict(zip(map(world.label, world.table.starts), world.table.start_chance, strict=True))
    assert found == pytest.approx(expected, abs=1e-12)


def test_0_sticks_and_the_registered_rules_are_sutton_and_barto_s():
    env = gym.make("Blackjack-v1")
    assert (env.unwrapped.sab, env.unwrapped.natural) == (True, False)
    assert table_world(env).action_names == ("stick", "hit")
    assert (STICK, HIT) == (0, 1)
