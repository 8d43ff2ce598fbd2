"""Defines the format of ci/matrix.yaml."""

from collections.abc import Iterator
from itertools import product
from typing import Annotated, Literal

import msgspec

from rocmbuild._yaml import COMMA_LIST, Line, Model
from rocmbuild.plan import Request

Label = Annotated[
    str, msgspec.Meta(pattern=r"^\w[\w .:=/-]{0,99}$(?!\n)", description="a runner's label")
]
AXES = ("rocm", "gfx", "framework", "python")


class Pattern(Model, frozen=True, kw_only=True):
    """Each is written as the flag of that name takes it."""

    rocm: Line | None = None
    gfx: Annotated[Line, COMMA_LIST] | None = None
    framework: Line | None = None
    python: Line | None = None


class Entry(Pattern, frozen=True, kw_only=True):
    branch: Line | None = None
    library: Line | None = None
    rebuild: tuple[Line, ...] = ()
    cpu_level: Line | None = None
    native: bool = False
    wheel: Line | None = None
    runner: tuple[Label, ...] = ()
    disk_gb: Annotated[int, msgspec.Meta(ge=1)] | None = None
    shards: Annotated[int, msgspec.Meta(ge=1, le=256)] = 1
    trial: bool = False

    def request(self) -> Request:
        same = (*AXES, "library", "rebuild", "cpu_level", "native")
        wheels = (self.wheel,) if self.wheel else ()
        return Request(ref=self.branch, wheels=wheels, **{key: getattr(self, key) for key in same})

    def label(self) -> str:
        """Return the entry as it was written, which stays the same whatever it resolves to."""
        how = ("runner", "disk_gb", "shards", "trial")
        asked = {key: getattr(self, key) for key in self.__struct_fields__ if key not in how}
        asked["rebuild"] = ",".join(self.rebuild)
        return " ".join(
            key if value is True else f"{key}={value}" for key, value in asked.items() if value
        )


class Axes(Model, frozen=True, kw_only=True):
    rocm: tuple[Line, ...] = ()
    gfx: tuple[Line, ...] = ()
    framework: tuple[Line, ...] = ()
    python: tuple[Line, ...] = ()

    def entries(self) -> Iterator[Entry]:
        given = {key: values for key in AXES if (values := getattr(self, key))}
        for values in product(*given.values()) if given else ():
            yield Entry(**dict(zip(given, values, strict=True)))


class MatrixFile(Model, frozen=True, kw_only=True):
    format: Literal[1]
    runner: tuple[Label, ...] = ("ubuntu-latest",)
    include: tuple[Entry, ...] = ()
    axes: Axes = Axes()
    exclude: tuple[Pattern, ...] = ()
