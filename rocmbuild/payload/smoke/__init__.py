"""Train MNIST on the GPU, and compare its arithmetic with the CPU's.

A framework is one module, ``_backend_NAME``, that defines a ``Backend`` and needs NumPy; or its
recipe brings a program of its own, which ``_command`` runs.
"""
