import json
import os

from mcterm.cli.common import DONE, Answer, each_world


def test_what_a_library_writes_to_the_descriptor_stays_out_of_the_json(capfd):
    def answer(name):
        os.write(1, b"engine started\n")
        return Answer(DONE, lambda: {"steps": 3}, str)

    each_world(["loud"], answer, as_json=True)
    out, err = capfd.readouterr()
    assert (json.loads(out), err) == ({"world": "loud", "steps": 3}, "engine started\n")
