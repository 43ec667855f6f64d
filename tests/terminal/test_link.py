import math

import pytest

from mcterm.terminal.link import PROBE, Link, known_slow


@pytest.mark.parametrize(
    ("environ", "slow"),
    [
        ({"TERM": "xterm-256color"}, None),
        ({"SSH_CONNECTION": "x"}, True),
        ({"SSH_TTY": "x"}, True),
        ({"TMUX": "x"}, True),
        ({"STY": "x"}, True),
        ({"TERM": "screen-256color"}, True),
        ({"TMUX": "x", "MCTERM_LINK": "fast"}, False),
        ({"MCTERM_LINK": "slow"}, True),
    ],
)
def test_what_marks_a_slow_link(environ, slow):
    assert known_slow(environ) is slow


def flood(link, start, seconds, *, keys=False):
    """Send all that is allowed, on a pretend clock, and return how much that was."""
    total = 0
    for tick in range(seconds * 25):
        now = start + tick / 25
        if keys:
            link.key_pressed(now)
        count = max(0, int(sum(link.allowance(now))))
        link.spend(count, now)
        total += count
    return total


@pytest.mark.parametrize("start", [0, 1000])
@pytest.mark.parametrize("keys", [False, True])
def test_no_ten_seconds_average_over_12_kb_a_second(start, keys):
    assert 85_000 < flood(Link(True, 0), start, 10, keys=keys) < 120_000


def test_a_stalled_link_takes_a_window_and_no_more_until_it_answers():
    link = Link(True, 0)
    link.probe(0)
    link.answered(0.05)
    link.spend(100, 1)
    assert link.probe(1) == PROBE
    assert flood(link, 1, 60) == 5_900
    link.answered(61)
    assert link.probe(61) == PROBE
    link.answered(61.1)
    assert link.allowance(62) == (1_500, 0)


def test_a_lost_answer_is_asked_for_again_ever_more_seldom():
    link = Link(True, 0)
    link.probe(0)
    link.answered(0.05)
    link.spend(100, 1)
    assert [now for now in range(1, 20) if link.probe(now)] == [1, 4, 9, 18]


def test_an_unmarked_link_is_judged_by_its_best_round_trip():
    link = Link(None, 0)
    link.probe(0)
    assert link.allowance(1)[0] == math.inf
    link.answered(0.05)
    assert link.slow
    link.spend(10, 1)
    link.probe(1)
    link.answered(1.002)
    assert not link.slow
