The OpenAPI document is valid, and true of every reply.

  $ cluster_up <<EOF
  > NodeName=n[1-3] Sockets=2 CoresPerSocket=2 RealMemory=1000 Gres=scratch:10
  > PartitionName=main Nodes=ALL Default=YES
  > PartitionName=spare Nodes=n3 OverSubscribe=FORCE:2 DefMemPerCPU=50 MaxTime=30 OverTimeLimit=UNLIMITED
  > DefMemPerCPU=100
  > GresTypes=scratch
  > Licenses=cad:5
  > EOF
  $ token=$(scontrol token | cut -d= -f2)
  $ get() { curl -s --noproxy '*' -H "X-SLURM-USER-TOKEN: $token" "$SLURM_REST_URL$1" "${@:2}"; }
  $ get /openapi/v3 >openapi.json; for path in /openapi /openapi.json; do get $path | cmp - openapi.json; done
  $ get /openapi.yaml | /usr/bin/python3 -c 'import json, sys, yaml; print(yaml.load(sys.stdin, yaml.CSafeLoader) == json.load(open("openapi.json")))'
  True

It follows the specification, so no list of required members has a null, and members are described (W6). An exit code
is a structure (W7).

  $ "$SCENARIO_DIR/check-openapi" openapi.json
  $ jq -c '.components.schemas | .[.["v0.0.45_job_info"].properties.exit_code["$ref"] | split("/")[-1]].properties | keys_unsorted' openapi.json
  ["status","return_code","signal"]
  $ jq -r '.paths["/slurm/v0.0.44/job/{job_id}"].get.operationId' openapi.json
  slurm_v0044_get_job

A busy cluster's replies, and those that tell of a failure (W5), are as described.

  $ sacctmgr -i add account optics >/dev/null; sacctmgr -i add user alice Account=optics >/dev/null
  $ as alice sbatch -Q -N2 -n4 -L cad --gres=scratch:1 --exclusive=user --mail-type=ALL --wrap 'srun true; srun sleep 600'
  $ as alice sbatch -Q -p spare --wrap 'exit 3'; as bob sbatch -Q -p main,spare -a 1-9%2 -d afterok:1 --wrap true
  $ as bob sbatch -Q -H -n1 : -n2 --wrap true; wait_state 2 FAILED; eventually 'squeue -hs | grep -F 1.1'
  $ scontrol update NodeName=n3 State=DRAIN Reason=fan
  $ scontrol create reservation ReservationName=course StartTime=2040-01-01 Duration=9 Nodes=n2 Users=bob Flags=MAINT,IGNORE_JOBS >/dev/null
  $ replies=(); for path in $(jq -r '.paths | to_entries[] | select(.value.get).key | select(contains("/v0.0."))' openapi.json); do
  >   for names in 'job_id=1 node_name=n1 partition_name=spare reservation_name=course account_name=optics cluster_name=test qos=normal name=alice id=1' 'job_id=99'; do
  >     target=$path; for name in $names; do target=${target/\{${name%=*}\}/${name#*=}}; done
  >     [[ $target == *{* || ($names == job_id=99 && $path == "$target") ]] && continue
  >     [[ $target == */job/1/requeue ]] && continue
  >     get $target >reply${#replies[@]}; replies+=("$target=reply${#replies[@]}")
  >   done
  > done
  $ get '/slurm/v0.0.45/jobs?limit=1' >page; get /slurm/v0.0.45/licenses -H 'Authorization: Bearer wrong' -H 'X-SLURM-USER-NAME: nobody-at-all' >refusal
  $ jq -c '[.licenses, (.errors | length)]' refusal
  [[],1]
  $ "$SCENARIO_DIR/check-openapi" openapi.json "${replies[@]}" /slurm/v0.0.45/jobs=page /slurm/v0.0.45/licenses=refusal
