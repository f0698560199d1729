#!/usr/bin/env bash
# The Action's scan: choose the commits, write both reports, and fill the job summary.
set -euo pipefail

summary_limit=1000000 # GitHub drops a summary of more than 1 MiB.

fail() {
    echo "::error title=commit-miner::$1"
    exit 2
}

# The commits that triggered the workflow; nothing if the event does not say.
event_range() {
    if [[ -n $PULL_BASE ]]; then
        echo "$PULL_BASE..$PULL_HEAD"
    elif [[ $GITHUB_REF_TYPE == tag ]]; then
        previous=$(git -C "$SOURCE" describe --tags --abbrev=0 "$GITHUB_SHA^" 2>/dev/null) || true
        echo "${previous:+$previous..}$GITHUB_REF_NAME"
    elif [[ -n $BEFORE ]] && git -C "$SOURCE" cat-file -e "$BEFORE^{commit}" 2>/dev/null; then
        echo "$BEFORE..$GITHUB_SHA"
    elif [[ -n $BEFORE && $GITHUB_REF_NAME != "$DEFAULT_BRANCH" ]]; then
        echo "origin/$DEFAULT_BRANCH..$GITHUB_SHA" # A new branch, or a force-push.
    fi
}

[[ $NEW == true || $NEW == false ]] || fail "The input 'new' must be true or false."
if [[ -d $SOURCE ]]; then
    if [[ -z $RANGE && $(git -C "$SOURCE" rev-parse --is-shallow-repository) == true ]]; then
        fail "The checkout is shallow. Give actions/checkout 'fetch-depth: 0'."
    fi
    # The event says nothing about a checkout of some other repository.
    if [[ -z $RANGE && $NEW == false ]] && git -C "$SOURCE" cat-file -e "$GITHUB_SHA" 2>/dev/null; then
        RANGE=$(event_range)
    fi
fi

reports=$(mktemp -d "$RUNNER_TEMP/commit-miner-report.XXXXXX")
export JEV_DATA_DIR=${DATA_DIR:-$reports/data}
options=("--engine=$ENGINE" "--output=$reports/report.md")
[[ -z $RANGE ]] || options+=("--range=$RANGE")
[[ -z $FAIL_ON ]] || options+=("--fail-on=$FAIL_ON")
[[ $NEW == false ]] || options+=(--new)

# Commit messages reach the log, where the runner would obey any workflow command in them.
token=$(od -An -N16 -tx1 /dev/urandom | tr -d ' \n')
echo "::stop-commands::$token"
trap 'echo "::$token::"' EXIT
exec 2>&1

[[ -z $VERDICTS ]] || commit-miner verdict "--import=$VERDICTS"
status=0
commit-miner scan "${options[@]}" -- "$SOURCE" || status=$?

if [[ -f $reports/report.md ]]; then
    if (($(wc -c <"$reports/report.md") > summary_limit)); then
        head -c "$summary_limit" "$reports/report.md" | LC_ALL=C sed '$d'
        printf '\n**Cut to fit the job summary.** The markdown output lists every commit.\n'
    else
        cat "$reports/report.md"
    fi >>"$GITHUB_STEP_SUMMARY"
    commit-miner export latest "--output=$reports/report.html"
    printf 'markdown=%s\nhtml=%s\n' "$reports/report.md" "$reports/report.html" >>"$GITHUB_OUTPUT"
fi
exit "$status"
