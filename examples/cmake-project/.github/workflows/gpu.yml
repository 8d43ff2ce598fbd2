name: GPU tests
on: [push, pull_request]
permissions:
  contents: read
jobs:
  test:
    runs-on: ubuntu-24.04
    strategy:
      fail-fast: false
      matrix:
        gfx: [gfx803, gfx1010]
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      # Name the repository that you take rocmbuild from, and one of its commits.
      - uses: OWNER/rocmbuild/.github/actions/rocmbuild@COMMIT
      - run: rocmbuild setup
      - name: Build, and run ctest on the software GPU
        env:
          GFX: ${{ matrix.gfx }}
        # `build` only warns if the software GPU gave no verdict. `smoke` passes only with one.
        run: |
          rocmbuild build --recipes recipes --framework histogram --gfx "$GFX"
          rocmbuild smoke --recipes recipes --framework histogram --gfx "$GFX" --emulate
