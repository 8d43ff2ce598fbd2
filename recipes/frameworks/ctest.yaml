# Like `cmake`, with the project's tests as the smoke test. Tests refer to the source and the build
# tree by absolute paths, so both go into the image. examples/cmake-project extends this.
format: 2
name: ctest
extends: cmake-tools
abstract: true
programs: [run-tests]
command: [run-tests]
smoke_test: {run: [run-tests]}
build:
  - steps:
      - {name: Copy the source, run: [sh, -c, 'mkdir -p "$0" && cp -a . "$0/source"', "{{programs}}"]}
      - {name: Configure, run: [cmake, -S, "{{programs}}/source", -B, "{{programs}}/build", "{{args}}"]}
      - {name: Compile, run: [cmake, --build, "{{programs}}/build", --parallel, "{{jobs}}"]}
      - {name: Install, run: [cmake, --install, "{{programs}}/build"]}
      - {name: Keep the tests, file: ctest/keep_tests.sh, run: [sh, "{{file}}", "{{programs}}"]}
runtime:
  - {when: {distro: [debian]}, packages: [cmake]}
  - {when: {distro: [ubuntu]}, requirements: [cmake==3.27.9]}
