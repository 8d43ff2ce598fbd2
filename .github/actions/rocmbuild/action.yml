name: rocmbuild
description: Installs this checkout's rocmbuild, and logs in to GitHub's registry.
inputs:
  token:
    description: Without one, there is no login.
    default: ""
runs:
  using: composite
  steps:
    - shell: bash
      run: |
        python3 -m venv "$RUNNER_TEMP/venv"
        "$RUNNER_TEMP/venv/bin/pip" install --quiet .
        echo "$RUNNER_TEMP/venv/bin" >>"$GITHUB_PATH"
    - if: inputs.token != ''
      shell: bash
      env:
        TOKEN: ${{ inputs.token }}
      # The runner empties its temporary folder after the job, and the login goes with it.
      run: |
        mkdir -m 700 "$RUNNER_TEMP/docker"
        if [ -d ~/.docker/cli-plugins ]; then cp -RL ~/.docker/cli-plugins "$RUNNER_TEMP/docker/"; fi
        export DOCKER_CONFIG=$RUNNER_TEMP/docker
        echo "DOCKER_CONFIG=$DOCKER_CONFIG" >>"$GITHUB_ENV"
        docker login ghcr.io --username "$GITHUB_ACTOR" --password-stdin <<<"$TOKEN"
