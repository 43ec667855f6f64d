"""Monte Carlo policy iteration, the default where moves are random. Read `loop` first."""
