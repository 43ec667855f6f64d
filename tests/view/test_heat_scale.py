import numpy as np

import mcterm
from mcterm.run.snapshot import Snapshot


def test_colours_tell_early_values_apart_and_end_on_the_exact_range():
    run = mcterm.open_run("contest", seed=0)
    run.train(episodes=1)
    early = Snapshot.of(run)
    exact = early.optimum.value_range
    low, _ = scale = early.scale("value", exact)
    assert low <= np.nanmedian(early.by_state("value")) < exact[0]
    run.train(steps=200_000)
    assert Snapshot.of(run).scale("value", scale) == exact
