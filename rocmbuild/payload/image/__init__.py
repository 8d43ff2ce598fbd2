"""Prepare the runtime image."""
