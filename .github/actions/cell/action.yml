name: cell
description: One job's work on a cell of the matrix, from the compiler cache that earlier jobs left.
inputs:
  name:
    description: The cell.
    required: true
  max-age:
    description: As for `matrix run`.
    required: true
  shard:
    description: I/N, to compile only that share.
    default: ""
outputs:
  unfinished:
    description: Whether the time ran out, so that another job should go on.
    value: ${{ steps.run.outputs.unfinished }}
runs:
  using: composite
  steps:
    - shell: bash
      run: .github/free-disk
    - uses: ./.github/actions/rocmbuild
      with:
        token: ${{ github.token }}
    - id: run
      shell: bash
      env:
        CELL: ${{ inputs.name }}
        MAX_AGE: ${{ inputs.max-age }}
        SHARD: ${{ inputs.shard }}
        # GitHub ends a hosted job after 360 minutes.
        TIME_LIMIT: ${{ runner.environment == 'github-hosted' && '340m' || '1170m' }}
      run: .github/run-cell
    - if: always() && inputs.shard == ''
      uses: actions/upload-artifact@bbbca2ddaa5d8feaa63e36b76fdaad77386f024f # v7.0.0
      with:
        name: result-build-${{ inputs.name }}
        path: results
        overwrite: true
        retention-days: 14
