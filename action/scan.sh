#!/usr/bin/env bash
# The Action's scan or audit: choose the commits, write both reports, and fill the job summary.
set -euo pipefail

summary_limit=1000000 # GitHub drops a summary of more than 1 MiB.

fail() {
    echo "::error title=commit-miner::$1"
    exit 2
}

[[ $NEW == true || $NEW == false ]] || fail "The input 'new' must be true or false."
if [[ -n $AUDIT ]]; then
    [[ -z $RANGE && $SOURCE == . ]] || fail "The input 'audit' cannot go with 'source' or 'range'."
    command=audit targets=()
    while read -r line; do
        [[ -z $line ]] || targets+=("$line")
    done <<<"$AUDIT"
    ((${#targets[@]})) || fail "The input 'audit' names no file."
else
    command=scan targets=("$SOURCE")
fi

if [[ $command == scan && -d $SOURCE ]]; then
    # In a container job another user owns the checkout, and actions/checkout trusts it only itself.
    count=${GIT_CONFIG_COUNT:-0}
    export GIT_CONFIG_COUNT=$((count + 1)) "GIT_CONFIG_KEY_$count=safe.directory" \
        "GIT_CONFIG_VALUE_$count=$(cd -- "$SOURCE" && pwd -P)"
    if [[ -z $RANGE && $(git -C "$SOURCE" rev-parse --is-shallow-repository) == true ]]; then
        fail "The checkout is shallow. Give actions/checkout 'fetch-depth: 0'."
    fi
    if [[ -z $RANGE && $NEW == false ]]; then
        # Without -I, Python would import modules from the checkout that is about to be scanned.
        RANGE=$(python -I "$GITHUB_ACTION_PATH/action/commits.py" "$SOURCE") ||
            fail "${RANGE:-The commits of this event could not be found.}"
    fi
fi

reports=$(mktemp -d "$RUNNER_TEMP/commit-miner-report.XXXXXX")
export JEV_DATA_DIR=${DATA_DIR:-$reports/data}
options=("--engine=$ENGINE" "--output=$reports/report.md")
[[ -z $RANGE ]] || options+=("--range=$RANGE")
[[ -z $FAIL_ON ]] || options+=("--fail-on=$FAIL_ON")
[[ -z $LLM ]] || options+=("--llm=$LLM")
[[ -z $ADVISORIES ]] || options+=("--advisories=$ADVISORIES")
[[ $NEW == false ]] || options+=(--new)

# Commit messages reach the log, where the runner would obey any workflow command in them.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT
exec 2>&1

[[ -z $VERDICTS ]] || commit-miner verdict "--import=$VERDICTS"
status=0
commit-miner "$command" "${options[@]}" -- "${targets[@]}" || status=$?

if [[ -f $reports/report.md ]]; then
    if (($(wc -c <"$reports/report.md") > summary_limit)); then
        printf '**Cut to fit the job summary.** The markdown output is whole.\n\n'
        head -c "$summary_limit" "$reports/report.md" | LC_ALL=C sed '$d'
    else
        cat "$reports/report.md"
    fi >>"$GITHUB_STEP_SUMMARY"
    commit-miner export latest "--output=$reports/report.html"
    printf 'markdown=%s\nhtml=%s\n' "$reports/report.md" "$reports/report.html" >>"$GITHUB_OUTPUT"
fi
exit "$status"
