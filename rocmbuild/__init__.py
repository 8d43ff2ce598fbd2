"""Build GPU frameworks from source for the AMD cards that the official binaries skip.

The public interface is the command line and the names in docs/python.md. All else may change.
"""

__version__ = "0.3.0"
