"""Hold the programs that run inside images, on Python 3.6 or later, without rocmbuild."""
