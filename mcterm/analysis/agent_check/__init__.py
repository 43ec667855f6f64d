"""Whether a user's agent is right: the rule that it follows, or the episode where it goes wrong."""
