"""On foot: every episode begins at a real start. It needs moves that are certain.

The robot walks its way in to a state, tries things there, and then follows its greedy policy to the
end, so that the return counts ("first return, then explore", Ecoffet et al. 2021).

`ways_in` is what it remembers, `plans` decides what each episode is for, `walking` chooses each
move, and `search` is how it tries things. All of this only chooses actions: Q changes by sampled
returns alone.
"""
