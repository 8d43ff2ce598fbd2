"""Read recipes/applications.yaml: what people want to run, and what to build it on."""

from typing import Literal

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model, Name


class Application(Model, frozen=True, kw_only=True):
    """A program that runs on a framework's image, once ``extend`` has added ``pip`` and ``apt``.

    ``page`` is the page of the manual that has the further steps.
    """

    title: Line
    aliases: tuple[Name, ...] = ()
    framework: Name
    page: Line
    pip: tuple[Line, ...] = ()
    apt: tuple[Name, ...] = ()
    note: Line = ""

    def additions(self) -> list[str]:
        """Return the flags for ``extend``, which are none if the image has the program."""
        flags = [word for package in self.pip for word in ("--pip", package)]
        return flags + [word for package in self.apt for word in ("--apt", package)]


class Goal(Model, frozen=True, kw_only=True):
    """Something to do with a card, and the application to start with."""

    title: Line
    application: Name


class Applications(Model, frozen=True, kw_only=True):
    format: Literal[1]
    goals: dict[Name, Goal]
    applications: dict[Name, Application]

    def find(self, name: str) -> str | None:
        """Return the key of the application that has this name or alias, or serves this goal."""
        if name in self.goals:
            return self.goals[name].application
        named = (key for key, found in self.applications.items() if name in (key, *found.aliases))
        return next(named, None)


def shipped_applications() -> Applications:
    return _yaml.load_table("applications.yaml", Applications)
