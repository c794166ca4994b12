#!/bin/sh
# A shell on a compute node for half an hour. The job ends when the shell does.
# Arguments go to srun, as in: interactive-shell.sh --cpus-per-task=4 --mem=8G
exec srun --job-name=interactive --time=30 "$@" --pty "${SHELL:-/bin/sh}"
