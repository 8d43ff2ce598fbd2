"""Hold what the user asked for, as it was typed."""

from dataclasses import dataclass, fields

# A published release states these, so they can be matched without resolving a plan. Every other
# option, also one that is added later, makes a build custom.
_STATED_BY_RELEASES = {
    "rocm",
    "gfx",
    "framework",
    "python",
    "library",
    "native",
    "allow_unsupported",
    "cpu_level",
    "slim",
}
# With these custom options a release still holds what its name says, so a plain `pull` takes it.
_KEEP_THE_SOURCE = {"rebuild", "wheels"}
_FLAGS = {"patches": "--patch", "sources": "--source", "wheels": "--wheel", "slim": "--no-slim"}


@dataclass(frozen=True, kw_only=True)
class Request:
    """The fields are the flags of ``rocmbuild plan``. Only ``gfx`` must be given."""

    rocm: str | None = None
    gfx: str | None = None
    framework: str | None = None
    python: str | None = None
    native: bool = False
    allow_unsupported: bool = False
    library: str | None = None
    rebuild: tuple[str, ...] = ()
    patches: tuple[str, ...] = ()
    sources: tuple[str, ...] = ()
    wheels: tuple[str, ...] = ()
    ref: str | None = None
    cpu_level: str | None = None
    slim: bool = True

    @property
    def custom_options(self) -> tuple[str, ...]:
        """Return the given fields whose effect only the plan's digest shows."""
        names = (field.name for field in fields(self) if field.name not in _STATED_BY_RELEASES)
        return tuple(name for name in names if getattr(self, name))

    @staticmethod
    def alters_source(option: str) -> bool:
        """Tell whether one of the ``custom_options`` changes what is compiled."""
        return option not in _KEEP_THE_SOURCE

    def arguments(self) -> list[str]:
        """Return the command-line arguments that make this request."""
        words: list[str] = []
        for field in fields(self):
            flag = _FLAGS.get(field.name, "--" + field.name.replace("_", "-"))
            value = getattr(self, field.name)
            if isinstance(value, bool):
                if value != field.default:
                    words.append(flag)
            elif value:
                for item in [value] if isinstance(value, str) else value:
                    words += [flag, item]
        return words
