"""Read recipes/applications.yaml: what people want to run, and what to build it on."""

from typing import Literal

from rocmbuild import _yaml
from rocmbuild._yaml import Line, Model, Name


class Application(Model, frozen=True, kw_only=True):
    """A program that runs on a framework's image, once ``extend`` has added ``pip`` and ``apt``."""

    title: Line
    aliases: tuple[Name, ...] = ()
    framework: Name
    pip: tuple[Line, ...] = ()
    apt: tuple[Name, ...] = ()
    note: Line = ""


class Goal(Model, frozen=True, kw_only=True):
    """Something to do with a card, and the application to start with."""

    title: Line
    application: Name


class Applications(Model, frozen=True, kw_only=True):
    format: Literal[1]
    goals: dict[Name, Goal]
    applications: dict[Name, Application]

    def find(self, name: str) -> Application | None:
        """Return the application that has this name or alias, or that serves this goal."""
        if name in self.goals:
            name = self.goals[name].application
        named = (found for key, found in self.applications.items() if name in (key, *found.aliases))
        return next(named, None)


def shipped_applications() -> Applications:
    return _yaml.load_table("applications.yaml", Applications)
