#!/bin/sh
# check.sh MPIRUN MPI_FIT, in a scratch folder.
set -eu

# Open MPI on this host alone, over shared memory and loopback, as any user and on any number of cores.
export OMPI_MCA_plm=isolated OMPI_MCA_oob_tcp_if_include=lo OMPI_MCA_pml=ob1 OMPI_MCA_btl=self,vader
export OMPI_MCA_osc=sm OMPI_MCA_btl_vader_single_copy_mechanism=none HWLOC_COMPONENTS=-gl,-opencl
export OMPI_ALLOW_RUN_AS_ROOT=1 OMPI_ALLOW_RUN_AS_ROOT_CONFIRM=1
export OMPI_MCA_rmaps_base_oversubscribe=1 OMPI_MCA_hwloc_base_binding_policy=none
export OPENBLAS_NUM_THREADS=1
# It leaks by itself, from modules that it unloads, so no suppression can name them.
export ASAN_OPTIONS="${ASAN_OPTIONS:-}:detect_leaks=0"

# Three ranks make an uneven tree.
"$1" -n 1 "$2" >1.txt
for ranks in 2 3; do
    "$1" -n $ranks "$2" >$ranks.txt
    paste 1.txt $ranks.txt | awk -v ranks=$ranks '
        function abs(v) { return v < 0 ? -v : v }
        { print }
        NF == 4 && !/nan/ && abs($4 - $2) <= 1e-8 && abs($4 - $3) < 0.2 { good++ }
        END { print ranks " ranks: " good + 0 " of 20 predictions agree"; exit good != 20 }'
done
