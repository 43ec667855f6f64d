"""An agent that the user wrote: loading it, reading its values, and training it."""
