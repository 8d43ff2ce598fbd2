"""List the commands in the order of --help, with the examples that end the help of each."""

import click

EXAMPLES = {
    "list": ["list --gfx 'RX 580'", "list --registry ghcr.io/owner/repo"],
    "plan": ["plan --gfx 'RX 580' --framework pytorch"],
    "render": ["render --gfx gfx803 --framework cupy --out context"],
    "fetch": ["fetch --gfx gfx803 --framework cupy --out stick/cupy"],
    "build": ["build --gfx 'RX 580' --framework cupy", "build --rocm 3.5 --gfx gfx803"],
    "extend": ["extend --framework pytorch --pip transformers --tag my-app"],
    "audit": ["audit some.whl --gfx gfx803"],
    "smoke": [
        "smoke",
        "smoke --report > report.md",
        "smoke --gfx gfx803 --framework cupy --emulate",
    ],
    "bench": ["bench --framework pytorch --all-gpus"],
    "run": ["run", "run my-app -p 127.0.0.1:8888:8888 -- python serve.py"],
    "doctor": ["doctor"],
    "diagnose": ["diagnose failure.log"],
    "push": ["push --gfx gfx803 --framework cupy --registry localhost:5000"],
    "pull": ["pull --registry ghcr.io/owner/repo --trust cosign.pub"],
    "prune": ["prune --registry localhost:5000 --yes"],
    "index": ["index dist --out site"],
    "matrix": ["matrix list", "matrix run --registry localhost:5000"],
    "matrix list": ["matrix list --file ci/matrix.yaml"],
    "matrix run": ["matrix run --time-limit 340m --compiler-cache caches"],
    "matrix report": ["matrix report dist/matrix --out report"],
    "fixes": ["fixes", "fixes rocm35-ldexp"],
    "cache": ["cache --clear"],
    "setup": ["setup"],
    "completion": ["completion fish > ~/.config/fish/completions/rocmbuild.fish"],
}


def with_examples(command: click.Command, path: str) -> click.Command:
    lines = "".join(f"\n  rocmbuild {line}" for line in EXAMPLES[path])
    command.epilog = f"\b\nExamples:{lines}"
    for name, inner in getattr(command, "commands", {}).items():
        with_examples(inner, f"{path} {name}")
    return command
