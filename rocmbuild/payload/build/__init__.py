"""Fetch, fix and package sources."""
