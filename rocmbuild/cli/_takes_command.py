"""Lets `run` and `bench` take a command for the container."""

import shlex

import click


class TakesCommand(click.Command):
    """A command that takes the words after `--` as its option ``words``."""

    allow_extra_args = True

    def parse_args(self, ctx: click.Context, args: list[str]) -> list[str]:
        """Click drops the `--`, without which a command could be taken for the image."""
        cut = args.index("--") if "--" in args else len(args)
        if extra := super().parse_args(ctx, args[:cut]):
            example = f"rocmbuild {self.name} IMAGE -- {shlex.join(extra)}"
            ctx.fail(f"Put -- before the command: {example}")
        ctx.params["words"] = args[cut + 1 :]
        return []

    def collect_usage_pieces(self, ctx: click.Context) -> list[str]:
        return [*super().collect_usage_pieces(ctx), "[-- COMMAND...]"]
