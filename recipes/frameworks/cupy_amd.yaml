format: 2
name: cupy
extends: cupy
releases:
  - version: 13.6.0
    rocm: [5.7.1]
    python: ["3.9", "3.10", "3.11", "3.12", "3.13"]
    inferred: CuPy 13.6.0 has been compiled on Debian's ROCm 5.7, but not on AMD's.
    sources:
      cupy:
        pypi: cupy
        file: cupy-13.6.0.tar.gz
        sha256: 3cba30ae3dd32b5d5c6536e710cb98015227cd4ba83c46b3f1825a7ae55b6667
