"""The labels of the images that rocmbuild makes."""

_PREFIX = "org.rocmbuild."

DIGEST = _PREFIX + "digest"
ROCM = _PREFIX + "rocm"
GFX = _PREFIX + "gfx"  # The targets that were compiled for, joined by commas.
FRAMEWORK = _PREFIX + "framework"
FRAMEWORK_VERSION = _PREFIX + "framework-version"
PYTHON = _PREFIX + "python"
FIXES = _PREFIX + "fixes"
CPU_LEVEL = _PREFIX + "cpu-level"
SLIM = _PREFIX + "slim"  # "true" or "false".
# Images without this one hold a smoke test that cannot tell the software GPU from a card.
SMOKE_FORMAT = _PREFIX + "smoke-format"

# On an image that `rocmbuild extend` made: the name of the one below it.
EXTENDS = _PREFIX + "extends"

# On a base image that `rocmbuild setup` made: the image that it stands for.
BOOTSTRAPPED = _PREFIX + "bootstrapped"
