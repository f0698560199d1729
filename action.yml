name: commit-miner
description: Say which commits of a pull request, push or release are security fixes, bug fixes or other changes.
branding:
  icon: git-commit
  color: purple

inputs:
  source:
    description: A directory or a Git URL.
    default: .
  range:
    description: Git revisions, such as v1.0..v1.1. By default, those of the pull request, push or tag.
    default: ""
  new:
    description: With true, take only what earlier runs have not reported. Cache data-dir between runs.
    default: "false"
  fail-on:
    description: Fail the step if a commit matches, such as security or bug.
    default: ""
  verdicts:
    description: A CSV file of verdicts to import before scanning.
    default: ""
  engine:
    description: local needs no key and sends nothing. jev and cascade need TYPESAFE_API_KEY in env.
    default: local
  data-dir:
    description: Where scans are saved. By default, a temporary folder.
    default: ""

outputs:
  markdown:
    description: The path of the whole Markdown report.
    value: ${{ steps.scan.outputs.markdown }}
  html:
    description: The path of the HTML report.
    value: ${{ steps.scan.outputs.html }}

runs:
  using: composite
  steps:
    - id: python
      uses: actions/setup-python@v6
      with:
        python-version: "3.12"
        update-environment: false

    - id: install
      name: Install commit-miner
      shell: bash
      env:
        PYTHON: ${{ steps.python.outputs.python-path }}
      # Without -I, Python would import modules from the checkout that is about to be scanned.
      run: |
        "$PYTHON" -I -m venv "$RUNNER_TEMP/commit-miner"
        "$RUNNER_TEMP/commit-miner/bin/python" -I -m pip install --quiet --no-compile \
          --disable-pip-version-check "$GITHUB_ACTION_PATH"

    - id: scan
      name: Scan
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
        RANGE: ${{ inputs.range }}
        NEW: ${{ inputs.new }}
        FAIL_ON: ${{ inputs.fail-on }}
        VERDICTS: ${{ inputs.verdicts }}
        ENGINE: ${{ inputs.engine }}
        DATA_DIR: ${{ inputs.data-dir }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: PATH="$RUNNER_TEMP/commit-miner/bin:$PATH" bash "$GITHUB_ACTION_PATH/action/scan.sh"
