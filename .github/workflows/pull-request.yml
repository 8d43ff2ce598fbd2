name: pull request

on:
  pull_request:
  push:
    branches: [main]

permissions:
  contents: read

concurrency:
  group: ${{ github.workflow }}-${{ github.ref }}
  cancel-in-progress: ${{ github.event_name == 'pull_request' }}

jobs:
  # Only hosted runners: a pull request's code must never reach a machine with a GPU.
  test:
    runs-on: ubuntu-24.04
    timeout-minutes: 120
    steps:
      - uses: actions/checkout@v5
        with:
          persist-credentials: false
      - run: .github/free-disk
      - run: ci/test
      - name: Show the cells that the nightly run would have
        run: .venv/bin/rocmbuild matrix list
