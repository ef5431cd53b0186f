#!/bin/sh
# sbatch examples/slurm.sh: tunes the 1,024-GPU example on 64 ranks, or goes on with it after a time limit.
# Only the first rank needs the scenario and the database; every node needs the two programs in build/.
#SBATCH --job-name=rocetune
#SBATCH --ntasks=64
#SBATCH --cpus-per-task=1
#SBATCH --mem-per-cpu=1G
#SBATCH --time=00:30:00
set -eu

db=llama70b.db
if [ -s "$db" ]; then
    srun --mpi=pmix build/rocetune resume --db "$db"
else
    # A batch of 32 trials on 2 seeds is a simulation for every rank.
    srun --mpi=pmix build/rocetune tune examples/llama70b-1024.yaml --db "$db" --trials 320 --batch 32
fi
