"""Private: the steps that fit out the runtime image."""
