name: rocmbuild
description: Installs the rocmbuild that this action is part of, in any repository's workflow.
inputs:
  token:
    description: With one, it also logs in to GitHub's registry and installs cosign.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      run: '"$GITHUB_ACTION_PATH/install"'
    - if: inputs.token != ''
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
      run: '"$GITHUB_ACTION_PATH/log-in"'
    # It holds the checksum of the cosign that it downloads.
    - if: inputs.token != ''
      uses: sigstore/cosign-installer@faadad0cce49287aee09b3a48701e75088a2c6ad # v4.0.0
