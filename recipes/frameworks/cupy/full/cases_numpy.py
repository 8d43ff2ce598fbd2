"""Expressions that CuPy and NumPy must agree on."""

from expressions import add_expressions

add_expressions("with_numpy")
