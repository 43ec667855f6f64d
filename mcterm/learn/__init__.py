"""Settings and the compiled learner."""
