"""Pictures of mazes: the colours, the lattice that the walls lie on, and the coloured marks."""
