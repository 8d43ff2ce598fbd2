# For a CMake project that uses the HIP language. A recipe extends this, and names its source and
# the programs that it installs. docs/recipes.md has an example.
format: 2
name: cmake
extends: cmake-tools
abstract: true
build:
  - steps:
      - {name: Configure, run: [cmake, -S, ., -B, /build, "{{args}}"]}
      - {name: Compile, run: [cmake, --build, /build, --parallel, "{{jobs}}"]}
      - {name: Install, run: [cmake, --install, /build]}
