"""Views one key away from the playground: tune, chart, explain, diagnose, race, export."""
