"""The learner's arrays as runs of format 1 hold them."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from mcterm.errors import McTermError
from mcterm.learn.memory import Arrays

# Each record array, the format 1 array that it comes from, and the fields that had other names.
# Fields that format 1 lacks begin at 0. All other arrays keep their names and shapes.
RECORDS = {
    "totals": ("tally", {}),
    "rollback": ("tally", {"dropped": "rolled_back", "variance": "return_variance"}),
    "test": ("exam", {}),
    "robots": ("robots", {"random_state": "luck"}),
    "turn": ("turn", {}),
}
RING_LENGTH = 512


def upgraded(saved: Mapping[str, NDArray[Any]], own: Arrays) -> Mapping[str, NDArray[Any]]:
    """`saved` in the form of `own`, if it is of format 1."""
    if "tally" not in saved:
        return saved
    arrays = {name: array for name, array in saved.items() if name != "tally"}
    try:
        for name in RECORDS.keys() & own.keys():
            source, old_names = RECORDS[name]
            old, new = saved[source], np.zeros_like(own[name])
            for field in new.dtype.names or ():
                if old_names.get(field, field) in (old.dtype.names or ()):
                    new[field] = old[old_names.get(field, field)]
            arrays[name] = new
        totals, recent = arrays["totals"][0], np.zeros_like(own["recent"])
        begun = int(totals["start_episodes"])
        totals["placed"] = totals["episodes"] - begun
        # It kept only lengths, and fewer of them. A length of 0 marks an empty row.
        latest = np.arange(max(0, begun - RING_LENGTH), begun)
        recent["length"][latest % len(recent)] = saved["recent"][latest % RING_LENGTH]
    except (KeyError, IndexError, ValueError):
        raise McTermError("its tables do not fit its world and settings") from None
    return arrays | {"recent": recent, "walked": np.zeros_like(own["walked"])}
