"""A heatmap that changes nearly every cell in every frame. Its argument is the file to save to."""

import os
import sys
import threading
import time
from pathlib import Path

import numpy as np
from textual.containers import Horizontal, Vertical
from textual.drivers.linux_driver import LinuxDriver
from textual.screen import ModalScreen, Screen
from textual.widgets import Footer, Label

from mcterm.maze.load import load_maze
from mcterm.terminal import TerminalApp, frame_due
from mcterm.ui.look import LookApp
from mcterm.ui.maze_view import MazeView, Scene
from mcterm.ui.styles import STYLESHEET


class Overlay(ModalScreen):
    CSS = "Overlay { align: center middle; background: transparent; } Label { border: round red; }"
    BINDINGS = (("o", "dismiss"),)

    def compose(self):
        yield Label("an overlay 迷路\n" * 5)


class Cover(Screen):
    BINDINGS = (("c", "dismiss"),)

    def compose(self):
        yield Label("another screen")


class Demo(LookApp, TerminalApp):
    CSS_PATH = STYLESHEET
    CSS = "#side { width: 28; }"
    BINDINGS = (
        ("k", "count", "Count"),
        ("p", "pause", "Pause"),
        ("o", "overlay", "Overlay"),
        ("c", "cover", "Cover"),
        ("b", "block", "Block"),
        ("n", "noise"),
        ("z", "suspend_process", "Suspend"),
        ("q", "quit", "Quit"),
    )
    keys = frames = 0
    paused = False

    def compose(self):
        self.view = MazeView(load_maze("loops65").maze)
        self.counter, self.status = Label("keys=0."), Label()
        with Horizontal():
            yield self.view
            yield Vertical(self.counter, self.status, id="side")
        yield Footer()

    def on_mount(self):
        self.set_interval(1 / 30, self.tick)

    def tick(self):
        if not self.paused and frame_due(self):
            self.frames += 1
            self.draw(self.frames, f"frame={self.frames}.")

    def draw(self, seed, status):
        self.view.show(Scene(heat=np.random.default_rng(seed).random((65, 65))))
        self.status.update(status)

    def action_count(self):
        self.keys += 1
        self.counter.update(f"keys={self.keys}.")

    def action_pause(self):
        self.paused = not self.paused
        self.draw(0, "paused 迷路")

    def action_overlay(self):
        self.push_screen(Overlay())

    def action_cover(self):
        self.push_screen(Cover())

    def action_noise(self):
        print("noise")
        os.system("echo noise; echo noise >&2")

    def action_block(self):
        Path(sys.argv[1]).with_name("blocked").touch()
        time.sleep(600)

    def save_before_hangup(self):
        with Path(sys.argv[1]).open("a") as file:
            print(
                "on the loop" if threading.current_thread().name == "MainThread" else "saved",
                file=file,
            )
        if "--stuck" in sys.argv:
            time.sleep(600)
        return "all is saved"


if __name__ == "__main__":
    app = Demo()
    if "--paused" in sys.argv:
        app.paused = True
        app.call_later(app.draw, 0, "paused 迷路")
    if "--stock-driver" in sys.argv:
        app.driver_class = LinuxDriver
    app.run()
    print("goodbye", flush=True)
