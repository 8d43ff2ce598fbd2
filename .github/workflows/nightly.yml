# docs/publishing.md says what to set up once. Every job calls the same commands as a user would.
name: nightly

on:
  schedule:
    - cron: "17 1 * * *"
  workflow_dispatch:
    inputs:
      max-age:
        description: Build again what is older than this; 0 builds everything
        default: 7d
      seed:
        description: The seed of the compiler tests, to repeat an earlier night's

permissions: {}

concurrency:
  group: nightly

defaults:
  run:
    shell: bash

env:
  CELLS: ${{ vars.ROCMBUILD_CELLS || '*' }}
  ROCMBUILD_REGISTRY: ghcr.io/${{ github.repository }}
  # Releases and compiler caches count only if a job of cell.yml has signed them.
  ROCMBUILD_TRUST: identity=${{ github.server_url }}/${{ github.repository }}/.github/workflows/cell.yml@${{ github.ref }}

jobs:
  plan:
    runs-on: ubuntu-24.04
    timeout-minutes: 10
    permissions:
      contents: read
    outputs:
      matrix: ${{ steps.cells.outputs.matrix }}
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/rocmbuild
      - id: cells
        run: |
          matrix=$(rocmbuild matrix list --github --cell "$CELLS")
          echo "matrix=$matrix" >>"$GITHUB_OUTPUT"

  build:
    name: ${{ matrix.name }}
    needs: plan
    strategy:
      fail-fast: false
      matrix: ${{ fromJSON(needs.plan.outputs.matrix) }}
    permissions:
      contents: read
      packages: write
      id-token: write
    uses: ./.github/workflows/cell.yml
    with:
      name: ${{ matrix.name }}
      runner: ${{ toJSON(matrix.runner) }}
      shards: ${{ toJSON(matrix.shards) }}
      max-age: ${{ inputs.max-age || '7d' }}
      trial: ${{ matrix.trial }}

  smoke:
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' && vars.ROCMBUILD_GPU_RUNNERS && vars.ROCMBUILD_GPU_RUNNERS != '[]' }}
    strategy:
      fail-fast: false
      matrix:
        label: ${{ fromJSON(vars.ROCMBUILD_GPU_RUNNERS) }}
    runs-on: [self-hosted, "${{ matrix.label }}"]
    timeout-minutes: 180
    permissions:
      contents: read
      packages: write
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/rocmbuild
        with:
          token: ${{ github.token }}
      - name: Test the releases that suit this runner's cards
        run: exec rocmbuild matrix run --smoke-only --cell "$CELLS" --results results
      - if: always()
        uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
        with:
          name: result-smoke-${{ strategy.job-index }}
          path: results
          overwrite: true
          retention-days: 14

  compiler:
    needs: [plan, build]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 180
    permissions:
      contents: read
      packages: read
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - run: .github/free-disk
      - uses: ./.github/actions/rocmbuild
        with:
          token: ${{ github.token }}
      - name: Compare random functions with the CPU, with seed ${{ inputs.seed || github.run_id }}
        env:
          SEED: ${{ inputs.seed || github.run_id }}
        run: |
          rocmbuild setup
          image=$(rocmbuild build --rocm 5.7-debian --framework cupy --gfx gfx803 --json | jq -r .image)
          python -m ci.compiler_tests.run "$image" --seed "$SEED" --count 20000

  site:
    needs: [plan, build, smoke]
    if: ${{ !cancelled() && needs.plan.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 60
    permissions:
      contents: write # The wheels are the files of a release, since Pages holds only 1 GB.
      packages: read
      pages: read
    outputs:
      artifact: pages-${{ github.run_attempt }}
    steps:
      - uses: actions/checkout@93cb6efe18208431cddfb8368fd83d5badbf9bfd # v5.0.1
        with:
          persist-credentials: false
      - uses: ./.github/actions/rocmbuild
        with:
          token: ${{ github.token }}
      - uses: actions/download-artifact@3e5f45b2cfb9172054b4087a40e8e0b5a5461e7c # v8.0.1
        with:
          pattern: result-*
          path: results
      - id: pages
        uses: actions/configure-pages@45bfe0192ca1faeb007ade9deae92b16b8254a0d # v6.0.0
      - name: Report on the night, and write the index
        env:
          GH_TOKEN: ${{ github.token }}
          SITE_URL: ${{ steps.pages.outputs.base_url }}
        run: .github/write-site
      - uses: actions/upload-pages-artifact@fc324d3547104276b827a68afc52ff2a11cc49c9 # v5.0.0
        with:
          # Deploying refuses two of one name, as a second attempt would leave.
          name: pages-${{ github.run_attempt }}
          path: site

  deploy:
    needs: site
    if: ${{ !cancelled() && needs.site.result == 'success' }}
    runs-on: ubuntu-24.04
    timeout-minutes: 15
    permissions:
      pages: write
      id-token: write
    environment:
      name: github-pages
      url: ${{ steps.deploy.outputs.page_url }}
    steps:
      - id: deploy
        uses: actions/deploy-pages@cd2ce8fcbc39b97be8ca5fce6e763baed58fa128 # v5.0.0
        with:
          artifact_name: ${{ needs.site.outputs.artifact }}
