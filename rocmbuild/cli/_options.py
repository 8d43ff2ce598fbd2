"""Define the options that every command shares."""

import inspect
from collections.abc import Callable, Mapping
from typing import Any, TypeVar

import click

T = TypeVar("T")
Command = TypeVar("Command", bound=Callable[..., Any])


def combined(*decorators: Callable[[Any], Any]) -> Callable[[Command], Command]:
    def apply(function: Command) -> Command:
        for decorator in reversed(decorators):
            function = decorator(function)
        return function

    return apply


class _Setting(click.Option):
    def value_from_envvar(self, ctx: click.Context) -> Any:
        """Return the value. Several stand one to a line, since card names and paths hold spaces."""
        text = self.resolve_envvar_value(ctx)
        return text.splitlines() if text and self.multiple else text


def setting(*names: str, **options: Any) -> Callable[[Command], Command]:
    """Return an option that falls back on its ROCMBUILD_* variable, and then on the config file."""
    key = names[0].lstrip("-").partition("/")[0].replace("-", "_")
    fallback = options.pop("default", () if options.get("multiple") else None)

    def configured() -> Any:
        from rocmbuild._config import load_config

        value = getattr(load_config(), key)
        return fallback if value in (None, ()) else value

    variable = f"ROCMBUILD_{key.upper()}"
    return click.option(*names, cls=_Setting, envvar=variable, default=configured, **options)


output_options = combined(
    click.option("--json", "as_json", is_flag=True, help="Print the result as JSON."),
    click.option("--debug", is_flag=True, expose_value=False, help="Show a traceback on errors."),
)


def typed(name: str) -> bool:
    """Tell whether the option stands on the command line, and not only in a setting."""
    source = click.get_current_context().get_parameter_source(name)
    return source is click.core.ParameterSource.COMMANDLINE


def from_options(model: type[T], options: Mapping[str, Any]) -> T:
    """Return the dataclass, filled with the options that have its fields' names."""
    names = inspect.signature(model).parameters
    return model(**{name: options[name] for name in names if name in options})
