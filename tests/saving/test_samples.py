"""A file of each format version, as the mcterm of its day wrote it. Never make one again.

After raising `runfile.VERSION` to N, add its sample:

    mcterm train open4 --episodes 201 --save tests/saving/format-N.run
"""

from pathlib import Path

import numpy as np
import pytest

from mcterm.storage.runfile import VERSION
from mcterm.storage.saving import load_run


@pytest.mark.parametrize("version", range(1, VERSION + 1))
def test_every_format_opens_and_trains_on(version):
    run = load_run(Path(__file__).with_name(f"format-{version}.run"))
    assert (run.task.source.name, run.episodes, run.stop) == ("open4", 201, "budget")
    # From corner to corner of an open 4×4 room is six moves, at −1 each.
    assert (len(run.path) - 1, run.q[0, 0].max()) == (6, -6)
    # This also fails if states come to be numbered in another order.
    np.testing.assert_array_equal(np.fmax.reduce(run.q, axis=2), run.exact_q.max(axis=2))
    assert run.train(100).episodes == 301
    assert run.is_optimal
