A client that oazapfts generates from the OpenAPI document passes TypeScript's checks, and submits and reads a job.

  $ cluster_up <<EOF
  > NodeName=n1 CPUs=1
  > PartitionName=main Nodes=ALL Default=YES
  > EOF
  $ token=$(as alice scontrol token | cut -d= -f2)
  $ curl -s --noproxy '*' -H "X-SLURM-USER-TOKEN: $token" "$SLURM_REST_URL/openapi/v3" >openapi.json
  $ ln -s "$SCENARIO_DIR/node_modules" .; cp "$SCENARIO_DIR"/{client.ts,package.json} .
  $ node_modules/.bin/oazapfts openapi.json api.ts
  $ node_modules/.bin/tsc --strict --skipLibCheck --module nodenext --target es2022 client.ts
  $ timeout 60 node client.js "$SLURM_REST_URL" "$token"; cat slurm-1.out
  1 generated alice 5 3
  404 Invalid job id specified
  hello
