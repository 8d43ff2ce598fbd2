"""Trains MNIST on the GPU and compares its arithmetic with the CPU's. Needs NumPy and a framework.

A framework is one module, ``_backend_NAME``, that defines a ``Backend``.
"""
