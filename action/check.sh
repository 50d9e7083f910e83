#!/usr/bin/env bash
# Fetches the history that a shallow checkout lacks, finds the base of the event's change, and runs `lore-ls check`.
set -euo pipefail
temp=$(cd "$RUNNER_TEMP" && pwd)
PATH=$temp/lore-ls-venv/bin:$temp/lore-ls-venv/Scripts:$PATH
export GIT_TERMINAL_PROMPT=0

fail() {
    echo "::error title=lore-ls::$1"
    exit 1
}

fetch() { git fetch --quiet --no-tags --no-recurse-submodules "$@"; }

fetch_or_fail() {
    fetch "$@" ||
        fail "Could not fetch the history from origin. If the checkout keeps no credentials, give it fetch-depth: 0."
}

is_known() { git rev-parse --quiet --verify --end-of-options "$1^{commit}" > /dev/null; }

is_ancestor() { git merge-base --is-ancestor "$1" "$2" 2> /dev/null; }

use_branch() {
    is_known "refs/remotes/origin/$1" || fetch_or_fail origin "+refs/heads/$1:refs/remotes/origin/$1"
    since=origin/$1
}

use_input() {
    since=$1
    if [[ $1 == origin/* ]]; then
        is_known "$1" || fetch origin "+refs/heads/${1#origin/}:refs/remotes/$1" || true
    elif ! is_known "$1" && fetch origin -- "$1"; then
        since=$(git rev-parse FETCH_HEAD)
    fi
}

use_push() {
    if is_ancestor "$PUSH_BEFORE" HEAD; then
        since=$PUSH_BEFORE
    elif [ "$GITHUB_REF" != "refs/heads/$DEFAULT_BRANCH" ]; then
        # A new branch has no earlier commit, and a rebased one would be blamed for what it was rebased on.
        use_branch "$DEFAULT_BRANCH"
        git merge-base "$since" HEAD > /dev/null || since=
    elif [[ $PUSH_BEFORE == *[1-9a-f]* ]] && fetch origin "$PUSH_BEFORE"; then
        since=$PUSH_BEFORE
    fi
}

git rev-parse --git-dir > /dev/null || fail "There is no git checkout here. Run actions/checkout before this step."
arguments=()
case $INPUT_STRICT in
    true) arguments+=(--strict) ;;
    false | "") ;;
    *) fail "The input strict must be true or false." ;;
esac
case ${INPUT_DOCS:-} in
    true) arguments+=(--docs) ;;
    false) arguments+=(--no-docs) ;;
    "") ;;
    *) fail "The input docs must be true or false." ;;
esac

# Notes are followed through the commits since they were written, so the base alone is not enough.
if [ "$(git rev-parse --is-shallow-repository)" = true ]; then
    fetch_or_fail --unshallow origin "$(git rev-parse HEAD)"
fi

since=
if [ -n "$INPUT_SINCE" ]; then
    [ "$INPUT_SINCE" = none ] || use_input "$INPUT_SINCE"
elif [ -n "${GITHUB_BASE_REF:-}" ]; then
    # The event's own base commit may be older than the one that the checkout was merged with.
    use_branch "$GITHUB_BASE_REF"
    if [ "$GITHUB_EVENT_NAME" = pull_request_target ] && is_ancestor HEAD "$since"; then
        fail "The checkout has none of the pull request's commits. Run this on pull_request, not pull_request_target."
    fi
elif [ "$GITHUB_EVENT_NAME" = merge_group ]; then
    since=$MERGE_GROUP_BASE
elif [ "$GITHUB_EVENT_NAME" = push ]; then
    use_push
fi

arguments+=(${since:+"--since=$since"} --)
while read -r path; do
    path=${path%$'\r'}
    arguments+=(${path:+"$path"})
done <<< "$INPUT_PATHS"

# Each use of the action in a job keeps its own report.
report=$(mktemp "$RUNNER_TEMP/lore-ls-report.XXXXXX")
# Findings and a check that could not run both exit 1, but only findings print a report.
lore-ls check --format markdown "${arguments[@]}" > "$report" || [ -s "$report" ] ||
    fail "The check could not run. The log says why."
cat "$report" >> "$GITHUB_STEP_SUMMARY"
echo "report=$report" >> "$GITHUB_OUTPUT"
lore-ls check --format github "${arguments[@]}"
