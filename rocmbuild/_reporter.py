"""Report the progress of long work to its caller."""


class Reporter:
    """Receives a build's progress, and ignores it. Override the methods that you need."""

    def phase(self, number: int, count: int, title: str) -> None:
        """Report that one of the build's few main parts begins."""

    def step(self, title: str) -> None:
        """Report that a command begins, or with an empty title that none is running."""

    def progress(self, done: str) -> None:
        """Report that the running command has reached ``12/66`` or ``40%``."""

    def note(self, text: str) -> None:
        """Report something that the user should know."""
