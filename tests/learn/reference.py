"""Each rule as a textbook would write it, with dicts and lists and no thought for speed."""

from collections import defaultdict
from math import prod
from statistics import fmean

import gymnasium as gym
import numpy as np

from mcterm.learn.memory import TERMINATED


class Reference:
    """Learns from episodes that the real learner played. `settings` are resolved."""

    def __init__(self, settings, first_q):
        self.settings, self.first_q, self.q = settings, first_q.copy(), first_q.copy()
        self.returns = defaultdict(list)  # of each pair, with their importance ratios
        self.episodes = 0
        self.trusts_only_whole_returns = (
            settings.update == "best" or settings.importance == "weighted"
        )

    def learn(self, played):
        pairs = list(zip(played.states[:-1].tolist(), played.actions.tolist(), strict=True))
        if self.settings.update in ("q-learning", "sarsa"):
            self.learn_by_bootstrapping(pairs, played)
        elif played.ending == TERMINATED or not self.trusts_only_whole_returns:
            each = [self.ratio(*pair) for pair in pairs]
            ratios = [prod(each[time + 1 :]) for time in range(len(pairs))]
            for time in reversed(range(len(pairs))):
                if self.counts(pairs, time):
                    self.returns[pairs[time]].append((self.return_from(played, time), ratios[time]))
                    self.q[pairs[time]] = self.estimate(pairs[time])
        self.episodes += 1

    def counts(self, pairs, time):
        visits, switch = self.settings.visits, self.settings.switch_after
        if visits == "every" or (switch is not None and self.episodes >= switch):
            return True
        return pairs[time] not in (pairs[:time] if visits == "first" else pairs[time + 1 :])

    def return_from(self, played, time):
        """The played rewards already hold the penalty for being cut off."""
        gamma, final_gamma = self.settings.gamma, self.settings.final_gamma or self.settings.gamma
        rewards = played.rewards[time:].tolist()
        final = rewards[-1] if played.ending == TERMINATED else self.settings.limit_penalty
        rewards[-1] -= final
        steps = sum(gamma**delay * reward for delay, reward in enumerate(rewards))
        return steps + final_gamma ** (len(rewards) - 1) * final

    def ratio(self, state, action):
        """The greedy policy's chance of the action, over that of the policy that played."""
        if self.settings.importance == "off":
            return 1.0
        values, epsilon = self.q[state], self.settings.epsilon
        if self.settings.importance == "weighted":
            tried = [any(rho for _, rho in self.returns[state, a]) for a in range(len(values))]
            values = np.where(tried, values, -np.inf) if any(tried) else values
        best = values == values.max()
        played = epsilon / len(best) + (1 - epsilon) * best[action] / best.sum()
        return (action == values.argmax()) / played

    def estimate(self, pair):
        settings, old = self.settings, self.q[pair]
        returns, ratios = np.transpose(self.returns[pair])
        if len(returns) % settings.batch:
            return old
        if settings.update == "best":
            return max(returns)
        if settings.update == "constant":
            return old + self.step_size() * (fmean(returns[-settings.batch :]) - old)
        if settings.importance == "ordinary":
            return fmean(ratios * returns)
        if settings.importance == "weighted":
            return np.average(returns, weights=ratios) if ratios.any() else old
        weight = settings.prior_weight
        return (weight * self.first_q[pair] + sum(returns)) / (weight + len(returns))

    def step_size(self):
        first, last = self.settings.step_size, self.settings.step_size_end
        ends = [first, first if last is None else last]
        return np.interp(self.episodes, [0, self.settings.step_size_episodes], ends)

    def learn_by_bootstrapping(self, pairs, played):
        """SARSA's action after a cut is never played, so its episodes here must finish."""
        for time, pair in enumerate(pairs):
            if time == len(pairs) - 1 and played.ending == TERMINATED:
                future = 0
            elif self.settings.update == "sarsa":
                future = self.q[pairs[time + 1]]
            else:
                future = self.q[played.states[time + 1]].max()
            target = played.rewards[time] + self.settings.gamma * future
            self.q[pair] += self.step_size() * (target - self.q[pair])


class Hidden(gym.Env):
    """An environment with its table out of sight."""

    def __init__(self, env):
        self.env = env
        self.action_space, self.observation_space = env.action_space, env.observation_space

    def reset(self, **options):
        return self.env.reset(**options)

    def step(self, action):
        return self.env.step(action)


def next_episode(run):
    run.learner.train(until_episodes=run.episodes + 1)
    return run.learner.last_episode()
