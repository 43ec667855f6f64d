"""A maze or Gymnasium environment as states, actions and outcomes."""
