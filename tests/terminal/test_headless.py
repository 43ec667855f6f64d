import signal

from mcterm.terminal import TerminalApp, frame_due


async def test_under_pilot_every_frame_is_due_and_signals_are_left_alone():
    app, handler = TerminalApp(), signal.getsignal(signal.SIGTERM)
    async with app.run_test():
        assert all(frame_due(app) for _ in range(3))
        assert signal.getsignal(signal.SIGTERM) is handler
