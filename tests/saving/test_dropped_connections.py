"""The real app under a pty."""

import signal
import sys

import pytest

from mcterm.api import open_run
from mcterm.maze.load import load_maze
from mcterm.storage.autosave import autosave_folder
from mcterm.storage.runfile import read_header
from mcterm.storage.saving import load_run
from tests.pty_tools import SSH, Terminal
from tests.saving.tools import MCTERM, everything, figure_shown

pytestmark = pytest.mark.slow

MAZE = "S....\n.....\n....G\n"
EDITED = "S#...\n.....\n....G\n"


@pytest.fixture(scope="module", autouse=True)
def compiled():
    open_run("dyna").train(1)


@pytest.fixture
def maze(tmp_path):
    (tmp_path / "m.txt").write_text(MAZE)
    return tmp_path / "m.txt"


def app(*arguments, before="", **options):
    """`before` is Python to run first."""
    launch = f"{before}\nfrom mcterm.cli.main import main\nraise SystemExit(main())"
    command = [sys.executable, "-c", launch] if before else MCTERM
    return Terminal([*command, *map(str, arguments)], **options)


def autosaved(name="saved.run"):
    return sorted(autosave_folder().glob(f"*/{name}"), key=lambda path: path.stat().st_mtime)


def training(terminal):
    terminal.wait_until(lambda: terminal.run(0.1) and figure_shown(terminal, "episodes"))
    return figure_shown(terminal, "episodes")


def add_a_wall(terminal):
    terminal.wait_for("Paint")
    terminal.send("\x1b[C ")
    terminal.wait_for("unsaved")


def tiles(path):
    return "".join(".#SG"[tile] for tile in load_maze(str(path)).maze.tiles.ravel())


@pytest.mark.parametrize(
    ("cause", "status"),
    [(signal.SIGHUP, 129), (signal.SIGTERM, 143), ("\x03", 130), ("vanish", 129)],
)
def test_a_drop_on_a_stalled_link_saves_the_run_and_the_edits(maze, cause, status):
    with app(maze, "--pace", 1000, env=SSH, controlling=cause != "vanish") as terminal:
        seen = training(terminal)
        terminal.send("m")
        add_a_wall(terminal)
        terminal.stall()
        if cause == "vanish":
            terminal.close()
        else:
            terminal.send(cause) if cause == "\x03" else terminal.process.send_signal(cause)
        assert terminal.wait_exit() == status
        if cause != "vanish":
            assert terminal.restored
            assert b"Saved. Carry on with: mcterm --resume" in terminal.received[-80:]
    (run,), (edits,) = map(load_run, autosaved()), autosaved("edits.txt")
    assert run.episodes >= seen
    assert everything(run) == everything(open_run(maze).train(run.episodes))
    assert tiles(edits) == EDITED.replace("\n", "")
    assert maze.read_text() == MAZE


def test_resuming_goes_on_with_the_same_run_from_any_folder(maze):
    with app(maze.name, "--seed", 5, "--pace", 1000, cwd=maze.parent) as terminal:
        training(terminal)
        terminal.close()
        terminal.wait_exit()
    first = load_run(*autosaved())
    with app("--resume", "--pace", 1000) as terminal:
        terminal.wait_until(lambda: training(terminal) > first.episodes)
        terminal.send("q")
        assert terminal.wait_exit() == 0
    second = load_run(*autosaved())
    assert everything(second) == everything(first.train(second.episodes - first.episodes))
    with app("--resume") as terminal:
        training(terminal)
        maze.write_text(EDITED)
        terminal.wait_for("Reloaded m.txt")


@pytest.mark.parametrize("name", ["m.txt", "new.txt"])
def test_resumed_edits_are_still_unsaved_and_go_to_their_file(maze, name):
    path = maze.with_name(name)
    with app("edit", path) as terminal:
        add_a_wall(terminal)
        terminal.close()
        terminal.wait_exit()
    edited = tiles(*autosaved("edits.txt"))
    with app("--resume") as terminal:
        terminal.wait_for("unsaved")
        terminal.send("\x13")
        terminal.wait_until(lambda: "unsaved" not in terminal.text)
        terminal.send("q")
        assert terminal.wait_exit() == 0
    assert tiles(path) == edited
    assert not autosaved("edits.txt")


def test_a_refused_setting_on_resuming_keeps_the_edits(maze):
    with app(maze) as terminal:
        training(terminal)
        terminal.send("m")
        add_a_wall(terminal)
        terminal.close()
        terminal.wait_exit()
    with app("--resume", "--seed", 5) as terminal:
        assert terminal.wait_exit() == 2
        assert b"seed cannot change" in terminal.received
    assert tiles(*autosaved("edits.txt")) == EDITED.replace("\n", "")


def test_settings_that_cannot_train_lead_back_to_the_editor(maze):
    with app("edit", maze, "--starts", "frontier", "--update", "average") as terminal:
        add_a_wall(terminal)
        terminal.send("m")
        terminal.wait_for("frontier starts need")
        terminal.wait_for("Paint")
        terminal.send("\x13")
        terminal.wait_until(lambda: "#" in maze.read_text())
    assert tiles(maze) == EDITED.replace("\n", "")


def test_a_kill_leaves_what_the_timer_saved(maze):
    sooner = "import mcterm.ui.app\nmcterm.ui.app.AUTOSAVE_SECONDS /= 50"
    with app(maze, before=sooner) as terminal:
        seen = training(terminal)
        terminal.send("m")
        add_a_wall(terminal)
        terminal.wait_until(lambda: autosaved("edits.txt") and autosaved())
        terminal.wait_until(lambda: read_header(*autosaved()).episodes >= seen)
    with app("--resume") as terminal:
        terminal.wait_for("unsaved")


@pytest.mark.parametrize(("fault", "status"), [("1 / 0", 1), ("bytes(1 << 60)", 2)])
def test_a_crash_or_a_lack_of_memory_keeps_the_edits(maze, fault, status):
    broken = (
        "from mcterm.ui.editor.screen import EditorScreen\n"
        f"EditorScreen.action_undo = lambda self: {fault}"
    )
    with app("edit", maze, before=broken) as terminal:
        add_a_wall(terminal)
        terminal.send("u")
        assert terminal.wait_exit() == status
        assert (b"mcterm: out of memory" in terminal.received) == (status == 2)
    assert tiles(*autosaved("edits.txt")) == EDITED.replace("\n", "")


@pytest.mark.parametrize("moment", ["Quit", "greedy route"], ids=["loading", "compiling"])
def test_a_drop_before_training_begins_is_resumed_too(tmp_path, moment):
    with app("rooms", "--seed", 9, env={"XDG_CACHE_HOME": tmp_path}) as terminal:
        terminal.wait_for(moment)
        terminal.process.send_signal(signal.SIGHUP)
        assert terminal.wait_exit() == 129
    run = load_run(*autosaved())
    unbroken = open_run("rooms", seed=9).train(run.episodes + 50)
    assert everything(run.train(50)) == everything(unbroken)


def test_two_apps_keep_a_run_each():
    with app("dyna") as one, app("rooms") as other:
        for terminal in (one, other):
            training(terminal)
        for terminal in (one, other):
            terminal.close()
            terminal.wait_exit()
    assert [read_header(path).source.name for path in autosaved()] == ["dyna", "rooms"]


def test_a_save_that_fails_on_quitting_is_reported(state_home):
    (state_home / "mcterm").touch()
    with app("dyna") as terminal:
        training(terminal)
        terminal.send("q")
        terminal.wait_exit()
        assert b"mcterm: cannot autosave in" in terminal.received


def test_stray_bytes_do_not_end_the_app():
    with app("dyna") as terminal:
        training(terminal)
        for stray in (b"\xff\xfe", b"\x1b[M \xc8\xc8", b"\x1b[<0;9999;9999M", b"\x00\x1b[<;;M"):
            terminal.send(stray)
            terminal.run(0.15)
        terminal.send(" ")
        terminal.wait_for("paused")
