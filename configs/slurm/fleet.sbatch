#!/bin/bash
# Measures every node of the job once, and names the slow ones. With cubeprobe on PATH:
#   sbatch --partition=new --nodes=500 fleet.sbatch [OPTION]...
# The options are those of `cubeprobe fleet run`. The job fails unless every node passes.
#SBATCH --job-name=cubeprobe
#SBATCH --output=cubeprobe-%j.log
#SBATCH --exclusive
#SBATCH --mem=0
#SBATCH --no-kill
#SBATCH --time=20

folder=cubeprobe-$SLURM_JOB_ID
# Whatever goes wrong in the run is recorded in the folder, and fails the report.
cubeprobe fleet run --launcher slurm --output "$folder" "$@"
cubeprobe fleet report "$folder" --output "$folder/fleet.html" --output "$folder/drain.hosts"
