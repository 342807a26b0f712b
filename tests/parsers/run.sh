#!/bin/sh
# Usage: run.sh PROGRAM FOLDER SECONDS PARSER...
# Fuzzes each parser in FOLDER/PARSER, where parser_seeds has written. Exits with 1 if any fails.
set -eu
program=$(realpath "$1") folder=$2 seconds=$3
shift 3

# The sanitizers' frames are many times larger than usual.
ulimit -s 65536
export UBSAN_OPTIONS=print_stacktrace=1

# The share of the edges that were taken in the files that match, from libFuzzer's line for each function.
coverage() {
  awk -v files="$1" '/^(UN)?COVERED_FUNC/ && $NF ~ files { split($5, edges, "/"); hit += edges[1]; all += edges[2] }
    END { printf "%d of %d edges in its own files", hit, all }' "$2"
}

status=0
for parser in "$@"; do
  case $parser in
    kernel) files='ir/text/(lexer|expr_parser|parse)[.]' ;;
    steps) files='transforms/(script|step_reader)[.]' ;;
    json) files='ir/run/json_inputs[.]' ;;
    npy) files='ir/run/npy[.]' ;;
    *) echo "There is no parser '$parser'; there are kernel, steps, json and npy." >&2 && exit 2 ;;
  esac
  log=$folder/$parser/log
  if (cd "$folder/$parser" && "$program" "--parser=$parser" corpus -dict=words -max_total_time="$seconds" \
    -max_len=4096 -timeout=30 -rss_limit_mb=2048 -print_funcs=0 -print_coverage=1) >"$log" 2>&1; then
    awk -v parser="$parser" '/^#[0-9]+\tDONE/ { printf "%s: %s runs, %s edges in all, ", parser, substr($1, 2), $4 }' "$log"
    coverage "$files" "$log"
    echo
  else
    grep -aEv '^(#[0-9]+	|(UN)?COVERED_|  UNCOVERED_PC)' "$log" | tail -n 80 >&2
    echo "$parser: FAILED. The input and the log are in $folder/$parser." >&2
    status=1
  fi
done
exit $status
