name: commit-miner
description: Say which commits of a pull request, push or release are security fixes, bug fixes or other changes, or which fixes your dependencies lack.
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
  audit:
    description: Lockfiles, SBOMs or folders, one a line. Their dependencies are audited, in place of a scan.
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
  llm:
    description: A language model that reads the likeliest commits. It needs OPENAI_BASE_URL and OPENAI_API_KEY in env.
    default: ""
  advisories:
    description: A folder of OSV records, which say what has been announced.
    default: ""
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
    # uv brings a Python that also runs in container jobs. It stays off the job's PATH, and out of
    # the checkout, whose `.venv` it would otherwise run.
    - id: uv
      uses: astral-sh/setup-uv@20cfd1bf945f4377ade1205e4dbc17946fc9a30d # v10.0.1
      env:
        UV_NO_MODIFY_PATH: "1"
      with:
        version: "0.14.0"
        working-directory: ${{ runner.temp }}
        ignore-empty-workdir: true
        enable-cache: false
        add-problem-matchers: false

    - id: install
      name: Install commit-miner as its lock file says
      shell: bash
      env:
        UV: ${{ steps.uv.outputs.uv-path }}
      run: |
        UV_PROJECT_ENVIRONMENT="$RUNNER_TEMP/commit-miner" "$UV" sync --quiet --frozen \
          --directory "$GITHUB_ACTION_PATH" --python ">=3.11" \
          --no-editable --reinstall-package commit-miner

    - id: scan
      name: Scan
      shell: bash
      env:
        SOURCE: ${{ inputs.source }}
        RANGE: ${{ inputs.range }}
        AUDIT: ${{ inputs.audit }}
        NEW: ${{ inputs.new }}
        FAIL_ON: ${{ inputs.fail-on }}
        VERDICTS: ${{ inputs.verdicts }}
        ENGINE: ${{ inputs.engine }}
        LLM: ${{ inputs.llm }}
        ADVISORIES: ${{ inputs.advisories }}
        DATA_DIR: ${{ inputs.data-dir }}
        PULL_BASE: ${{ github.event.pull_request.base.sha }}
        PULL_HEAD: ${{ github.event.pull_request.head.sha }}
        QUEUE_BASE: ${{ github.event.merge_group.base_sha }}
        QUEUE_HEAD: ${{ github.event.merge_group.head_sha }}
        BEFORE: ${{ github.event.before }}
        DEFAULT_BRANCH: ${{ github.event.repository.default_branch }}
      run: PATH="$RUNNER_TEMP/commit-miner/bin:$PATH" bash "$GITHUB_ACTION_PATH/action/scan.sh"
