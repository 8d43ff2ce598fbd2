class UnprovenError(Exception):
    """Compacting this library cannot be proved safe, so it stays whole. The text is the reason."""


class CheckError(Exception):
    """A compacted copy is wrong, or a library no longer loads, which stops the build."""
