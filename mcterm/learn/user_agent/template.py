"""First-visit Monte Carlo control (Sutton & Barto, section 5.4)."""

import numpy as np

# The chance of a random move. With 0.1 it often stays on the first route that it finds.
EPSILON = 0.4


class Agent:
    def __init__(self, states, actions, gamma, rng):
        self.actions = actions
        self.gamma = gamma
        self.rng = rng  # use this for every random choice, so that one seed gives one run
        self.q = np.zeros((states, actions))  # q[state][action] is the average return
        self.visits = np.zeros((states, actions))  # how many returns are in that average

    def act(self, state):
        """Choose an action: usually the best one, and sometimes a random one."""
        if self.rng.random() < EPSILON:
            return self.rng.integers(self.actions)
        # Break ties at random. argmax would always take the first, even into a wall.
        values = self.q[state].tolist()
        highest = max(values)
        best = [action for action, value in enumerate(values) if value == highest]
        return best[self.rng.integers(len(best))]

    def learn(self, episode):
        """Learn from a whole episode, which is a list of (state, action, reward)."""
        first_visit = {}
        for t, (state, action, _) in enumerate(episode):
            first_visit.setdefault((state, action), t)

        # Walk backwards, so that G is always the return from move t to the end.
        G = 0.0
        for t in reversed(range(len(episode))):
            state, action, reward = episode[t]
            G = reward + self.gamma * G
            if first_visit[state, action] == t:
                self.visits[state, action] += 1
                self.q[state, action] += (G - self.q[state, action]) / self.visits[state, action]
