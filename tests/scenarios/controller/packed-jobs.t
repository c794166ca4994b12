Jobs that the controller holds as bytes are listed like any other, with or without a filter.

  $ . "$SCENARIO_DIR/../api/rest.sh"
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2 RealMemory=1000
  > PartitionName=main Nodes=ALL Default=YES
  > DefMemPerCPU=100
  > EOF
  $ as alice sbatch -Q -J Needle --wait --wrap 'srun true # secret'; as alice sbatch -Q -H -J needle --wrap secret
  $ curl -s --noproxy '*' -Z --parallel-max 16 -H "Authorization: Bearer $(token bob)" -d "{\"job\": $(job 'name: "hay"')}" \
  >   "$SLURM_REST_URL/slurm/v0.0.45/job/submit#[1-4300]" >/dev/null 2>&1

A name is found in any letter case, whether few jobs have it or many.

  $ squeue -h -n NEEDLE -o %i; squeue -h -t all -n NEEDLE -S i -o %i | xargs; squeue -h -n hay,needle | wc -l
  2
  1 2
  4301

scancel takes a name as it is typed.

  $ scancel -n NEEDLE; scancel -n hay; squeue -h -o %i; scancel 2
  2
  $ columns=(-aP -o jobid,jobname,user,state,reqtres,submitline)
  $ for user in root bob; do diff <(as $user sacct "${columns[@]}") <(as $user sacct "${columns[@]}" --name=needle,hay); done
  $ as bob sacct -an -P -o jobid,submitline | head -n 4; as bob sacct -Xn | wc -l
  1|sbatch -Q -J Needle --wait ...
  1.batch|
  1.0|srun true
  2|sbatch -Q -H -J needle ...
  4300
