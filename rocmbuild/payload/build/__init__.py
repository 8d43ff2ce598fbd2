"""Private: the steps that fetch, fix and package."""
