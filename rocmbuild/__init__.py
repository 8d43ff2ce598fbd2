"""Build GPU frameworks from source for the AMD cards that the official binaries skip.

The public interface is the command line and the names in each package's ``__all__``.
Modules whose names start with an underscore, and ``rocmbuild.payload``, are private.
"""

__version__ = "0.1.0"
