"""The main screen: a world, the robot learning it, and how that is going."""
