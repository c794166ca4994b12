REST is served over HTTP, HTTPS and a Unix socket, and survives what is sent to it.

  $ . "$SCENARIO_DIR/rest.sh"; cd "$CLUSTER_DIR"
  $ fresh_key=(-x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes)
  $ certify() (
  >   cd $CLUSTER_DIR; openssl req "${fresh_key[@]}" -keyout ca.key -out ca.pem -subj /CN=site
  >   openssl req "${fresh_key[@]}" -keyout tls.key -out tls.pem -CA ca.pem -CAkey ca.key -subj /CN=portal -addext subjectAltName=IP:127.0.0.1
  > ) 2>/dev/null
  $ certify; read -r plain secure < <(python3 "$SCENARIO_DIR/raw_http.py" ports)
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2
  > PartitionName=main Nodes=ALL Default=YES
  > RestListen=http://127.0.0.1:$plain,https://127.0.0.1:$secure
  > RestCertificate=tls.pem
  > RestPrivateKey=tls.key
  > RestHostNames=portal.example
  > EOF
  $ bearer="Authorization: Bearer $(token alice)"
  $ secure() { SLURM_REST_URL=https://127.0.0.1:$secure http slurm/v0.0.45/ping -H "$bearer" --cacert ../ca.pem; }
  $ secure; certify; secure; scontrol reconfigure; secure
  200
  000
  200

On the socket the kernel says who calls, unless a proxy says that it calls for another.

  $ local_user() { as bob curl -s --unix-socket ../run/rest.sock http://localhost/slurm/v0.0.45/ping "$@" | jq -r '.errors[0].error // .meta.client.user'; }
  $ local_user; local_user -H "$bearer"; local_user -H 'X-Forwarded-For: 192.0.2.1'; local_user -H 'X-SLURM-USER-NAME: root'
  bob
  alice
  Protocol authentication error
  Protocol authentication error
  $ local_user -H 'Authorization: Token abc'; local_user -H 'X-SLURM-USER-TOKEN;'
  Protocol authentication error
  Protocol authentication error

Another site's page gets nothing, by its origin or by a name that it has pointed here.

  $ for origin in $SLURM_REST_URL https://portal.example http://127.0.0.1:1 https://evil.example null; do
  >   http slurm/v0.0.45/ping -H "$bearer" -H "Origin: $origin"
  > done | xargs
  200 200 403 403 403
  $ for host in evil.example portal.example:443 localhost; do http sluice/v1/sign-in -d '{"code": "x"}' -H "Host: $host"; done | xargs
  403 401 401

Beyond loopback, plain HTTP needs the site's word.

  $ check() { printf 'NodeName=a\nPartitionName=p Nodes=a\n%s\n' "$@" | awk '!seen[$0]++' >check.conf; sluice check check.conf 2>&1 | grep -o 'error: .*'; }
  $ check RestListen=http://0.0.0.0:6820; check RestListen=https://[::]:6820; check RestListen=portal:80
  error: RestListen=http://0.0.0.0:6820 would carry tokens unencrypted. Use https, or set RestParameters=plain_http
  error: RestListen=https://[::]:6820 needs RestCertificate and RestPrivateKey
  error: RestListen=portal:80: expected a list of http://ADDRESS:PORT or https://ADDRESS:PORT, with numeric addresses
  $ check RestListen=http://0.0.0.0:6820 RestParameters=plain_http
  [1]

Bodies have limits, and each refusal has Slurm's shape.

  $ head -c 17M /dev/zero | tr '\0' ' ' >big; api alice POST job/submit @big; api alice POST job/submit @big -H 'Transfer-Encoding: chunked'
  413 the body exceeds 16777216 bytes
  413 the body exceeds 16777216 bytes
  $ printf '[%.0s' {1..100000} >deep; api alice POST job/submit @deep; api alice POST job/submit @deep -H 'Content-Type: application/yaml'
  400 this is not JSON: too deep
  400 this is not YAML: line 1: lists and maps may nest at most 16 deep
  $ api alice PUT jobs; api alice GET 'job/%zz'; api alice POST job/submit '[]'
  405 this path takes only DELETE, GET
  400 a % in the URL is not followed by two hexadecimal digits
  400 the body must be an object
  $ submit alice 'name: "chunks"' -H 'Transfer-Encoding: chunked' -H 'Expect: 100-continue'
  1
  $ python3 "$SCENARIO_DIR/raw_http.py" malformed $plain "$bearer"
  not HTTP: 400 with an error
  a long header: 431 with an error
  two lengths: 400 with an error
  an unknown coding: 400 with an error
  half a body: 400 with an error
  two requests at once: 200 200
  HTTP/1.0: 200

Strangers who connect and then stall keep nobody out. Requests that are damaged at random change nothing.

  $ python3 "$SCENARIO_DIR/raw_http.py" crowd $plain "$bearer"
  200
  200
  $ python3 "$SCENARIO_DIR/raw_http.py" noise $plain "$bearer"; squeue -h -o %j
  statuses: 4xx
  chunks
