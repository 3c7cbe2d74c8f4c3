#!/bin/bash
# check.sh SERVER SAVE_MODEL: each request, good or bad, gets its own reply, and gets it once.
set -euo pipefail

"$2" largest.snn
awk 'BEGIN {
    split("9 1 2|-3 0.5 0|1 2 3e1|1 2|1 nan 3|1 two 3", requests, "|")
    split("0|1|2|error: the row has 2 columns|error: NaN|error: not a row", replies, "|")
    for (id = 1; id <= 6000; id++) {
        print requests[id % 6 + 1] > "requests.txt"
        print id, replies[id % 6 + 1] > "expected.txt"
    }
}'
"$1" largest.snn < requests.txt | sort -n |
    sed -E 's/error: .*(the row has 2 columns|NaN|not a row).*/error: \1/' | diff expected.txt -
