# One cell of the nightly matrix: its shards side by side, then jobs that each go on where the last
# one's time ran out. What the third leaves unfinished, the next night goes on with.
name: cell

on:
  workflow_call:
    inputs:
      name: {type: string, required: true}
      runner: {type: string, required: true}
      shards: {type: string, required: true}
      max-age: {type: string, required: true}
      # Not even the loss of its runner lets a trial fail the night.
      trial: {type: boolean, required: true}

permissions: {}

env:
  ROCMBUILD_REGISTRY: ghcr.io/${{ github.repository }}
  # Releases and compiler caches count only if a job of cell.yml has signed them.
  ROCMBUILD_TRUST: identity=${{ github.server_url }}/${{ github.repository }}/.github/workflows/cell.yml@${{ github.ref }}

jobs:
  shard:
    if: inputs.shards != '[]'
    strategy:
      fail-fast: false
      matrix:
        shard: ${{ fromJSON(inputs.shards) }}
    runs-on: ${{ fromJSON(inputs.runner) }}
    timeout-minutes: 1200
    continue-on-error: ${{ inputs.trial }}
    permissions:
      contents: read
      packages: write
      id-token: write
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - id: cell
        uses: ./.github/actions/cell
        with:
          name: ${{ inputs.name }}
          max-age: ${{ inputs.max-age }}
          shard: ${{ matrix.shard }}

  first:
    needs: shard
    # It compiles whatever the shards did not.
    if: ${{ !cancelled() }}
    runs-on: ${{ fromJSON(inputs.runner) }}
    timeout-minutes: 1200
    continue-on-error: ${{ inputs.trial }}
    permissions:
      contents: read
      packages: write
      id-token: write
    outputs:
      unfinished: ${{ steps.cell.outputs.unfinished }}
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - id: cell
        uses: ./.github/actions/cell
        with:
          name: ${{ inputs.name }}
          max-age: ${{ inputs.max-age }}

  second:
    needs: first
    if: ${{ !cancelled() && needs.first.outputs.unfinished }}
    runs-on: ${{ fromJSON(inputs.runner) }}
    timeout-minutes: 1200
    continue-on-error: ${{ inputs.trial }}
    permissions:
      contents: read
      packages: write
      id-token: write
    outputs:
      unfinished: ${{ steps.cell.outputs.unfinished }}
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - id: cell
        uses: ./.github/actions/cell
        with:
          name: ${{ inputs.name }}
          max-age: ${{ inputs.max-age }}

  third:
    needs: second
    if: ${{ !cancelled() && needs.second.outputs.unfinished }}
    runs-on: ${{ fromJSON(inputs.runner) }}
    timeout-minutes: 1200
    continue-on-error: ${{ inputs.trial }}
    permissions:
      contents: read
      packages: write
      id-token: write
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - id: cell
        uses: ./.github/actions/cell
        with:
          name: ${{ inputs.name }}
          max-age: ${{ inputs.max-age }}
      - if: steps.cell.outputs.unfinished
        run: exit 1
