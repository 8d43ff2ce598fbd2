"""Expressions that CuPy and SciPy must agree on."""

from expressions import add_expressions

add_expressions("with_scipy")
