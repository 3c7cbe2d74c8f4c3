#!/bin/bash
# check.sh NAME PROGRAM: the program prints the figures that its picture is about, and draws it.
set -euo pipefail

rm -f "$1.svg"
"$2" | tee "$1.txt"
grep -q "<path fill=.* d='M.*Z'/>" "$1.svg"
tail -n 1 "$1.svg" | grep -qx '</svg>'

case $1 in
xor) claim='NR == 6 && least == 100' ;;
moons) claim='v["Perceptron"] > 80 && v["Perceptron"] < 91 &&
              v["ELM, 64 units"] >= 97 && v["ELM, 256 units, mean"] >= 97' ;;
# On these overlapping classes, the best line can expect about 79%.
perceptron) claim='v["Separable"] == 100 && v["Separable, epochs"] < 30 &&
                   v["Overlapping, averaged"] >= 75 && v["Overlapping, epochs"] == 30' ;;
esac
awk -F ': ' '{ v[$1] = $2 + 0; if (NR == 1 || v[$1] < least) least = v[$1] }
             END { exit !('"$claim"') }' "$1.txt"
