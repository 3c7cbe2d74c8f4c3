#!/bin/sh
# check.sh SOFT_SENSOR, in a scratch folder.
set -eux
rm -f straight.snn restarted.snn

# The fouling shows as an error, and then the sensor comes back to the noise of 0.5.
"$1" straight.snn 6000 >straight.txt
cat straight.txt
awk '$2 == "4000:" { drifted = $4 + 0 > 1 }
     $2 == "6000:" { recovered = $4 + 0 < 0.6 && $8 + 0 >= 93 && $8 + 0 <= 99 }
     END { exit !(drifted && recovered) }' straight.txt

# A run that ends between two checkpoints goes on from the earlier one, to the same bytes.
"$1" restarted.snn 3500
"$1" restarted.snn 6000 >restarted.txt
grep 'starting at step 3000' restarted.txt
cmp straight.snn restarted.snn

# A damaged checkpoint is reported and kept.
echo damaged >restarted.snn
if "$1" restarted.snn 1000; then exit 1; fi
grep damaged restarted.snn
