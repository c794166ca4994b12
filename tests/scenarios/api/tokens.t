W11: tokens are signed with a site's own key, or by its identity provider.

  $ . "$SCENARIO_DIR/rest.sh"; cd "$CLUSTER_DIR"
  $ b64() { basenc --base64url -w0 | tr -d =; }
  $ (umask 077; head -c 32 /dev/urandom >site.key; openssl genrsa -out provider.pem 2048; openssl genrsa -out other.pem 2048) 2>/dev/null
  $ jq -n --arg n "$(openssl rsa -in provider.pem -noout -modulus | cut -d= -f2 | basenc -d --base16 | b64)" \
  >   '{keys: [{kty: "EC", kid: "skipped"}, {kty: "RSA", kid: "one", alg: "RS256", n: $n, e: "AQAB"}]}' >jwks.json
  $ cluster_up <<EOF
  > NodeName=n1 CPUs=2
  > PartitionName=main Nodes=ALL Default=YES
  > AuthAltTypes=auth/jwt
  > AuthAltParameters=jwt_key=$CLUSTER_DIR/site.key,jwks=$CLUSTER_DIR/jwks.json,userclaimfield=login,max_token_lifespan=900
  > SlurmctldDebug=debug
  > EOF
  $ signed() { text=$(printf %s "$1" | b64).$(printf %s "$2" | b64); echo "$text.$(printf %s $text | openssl dgst -sha256 -binary "${@:3}" | b64)"; }
  $ hmac() { signed "${3:-{\"alg\":\"HS256\"\}}" "$1" -mac HMAC -macopt hexkey:$(basenc --base16 -w0 ${2:-../site.key}); }
  $ rsa() { signed "{\"alg\":\"RS256\",\"kid\":\"${3:-one}\"}" "$1" -sign ../${2:-provider}.pem; }
  $ who() { if [[ $(http slurm/v0.0.45/ping -H "Authorization: Bearer $1" "${@:2}") == 200 ]]; then jq -r .meta.client.user reply; else cause; fi; }
  $ soon=$(($(date +%s) + 600))
  $ who $(hmac "{\"sun\":\"alice\",\"exp\":$soon}"); who $(hmac "{\"username\":\"bob\",\"exp\":$soon}"); who $(rsa "{\"login\":\"carol\",\"exp\":$soon}")
  alice
  bob
  carol

Nothing else passes: not another key, a public key used as a secret, a missing signature, or a claim that the site did not name.

  $ claims="{\"login\":\"root\",\"sun\":\"root\",\"exp\":$soon}"
  $ openssl rsa -in ../provider.pem -pubout -out public.pem 2>/dev/null
  $ who $(rsa "$claims" other); who $(rsa "$claims" provider two); who $(hmac "$claims" public.pem '{"alg":"HS256","kid":"one"}')
  the token's signature is wrong
  the token's key id is not in the cluster's key set
  the token's signature is wrong
  $ who "$(printf '{"alg":"none"}' | b64).$(printf %s "$claims" | b64)."; who "$(hmac "$claims" | cut -d. -f1,2)."; who a.b.c
  a token must be signed with HS256 or RS256
  the token's signature is wrong
  that is not a JSON web token
  $ who $(rsa "{\"username\":\"root\",\"exp\":$soon}"); who $(hmac "{\"sun\":\"nosuch\",\"exp\":$soon}")
  the token names no user
  this host knows no user nosuch
  $ who $(hmac '{"sun":"alice"}'); who $(hmac '{"sun":"alice","exp":1000}'); who $(hmac "{\"sun\":\"alice\",\"exp\":$soon,\"nbf\":$soon}")
  the token does not say, in whole seconds, when it expires
  the token has expired
  the token is not valid yet
  $ who $(token bob) -H 'X-SLURM-USER-NAME: alice'; who $(token bob) -H "X-SLURM-USER-TOKEN: $(token alice)"
  only root and SlurmUser may name another user
  the request has two different tokens

The site bounds a user's tokens. An appointed administrator cannot become root through one.

  $ life() { "$@" | cut -d. -f2 | tr _- /+ | jq -R '@base64d | fromjson | .exp - .iat'; }
  $ life as alice scontrol token; life scontrol token lifespan=5000; as alice scontrol token lifespan=infinite
  900
  5000
  scontrol: error: Error fetching token: Access/permission denied: the site allows a lifespan of at most 900 s
  [1]
  $ sacctmgr -i add user bob account=root adminlevel=admin >/dev/null; as bob scontrol token username=root
  scontrol: error: Error fetching token: Access/permission denied: only root and SlurmUser may ask for another user's token
  [1]

The link of sluice web signs its caller in once.

  $ code=$(as carol sluice web | sed "s|^$SLURM_REST_URL/#||")
  $ http sluice/v1/sign-in -d "{\"code\": \"$code\"}"; session=$(jq -r .token reply); who $session
  200
  carol
  $ http sluice/v1/sign-in -d "{\"code\": \"$code\"}"; who $code
  401
  that is not a JSON web token

No log has a token or a code.

  $ http "slurm/v0.0.45/ping?token=$session" >/dev/null; grep -c 'REST: GET' ../run/log/controller.log | grep -v '^0$' >/dev/null
  $ grep -rlF -e "${session##*.}" -e "$code" ../run/log
  [1]

A new key ends the old tokens. One that all can read is refused, and the old stays.

  $ chmod o+r ../site.key; scontrol reconfigure 2>&1 | mask; who $session
  slurm_reconfigure error: DIR/site.key: its mode, 0604, leaves it open to all users
  carol
  $ chmod o-r ../site.key; head -c 32 /dev/urandom >../site.key; sed -i 's/max_token_lifespan=900/disable_token_creation/' $SLURM_CONF
  $ scontrol reconfigure; who $session; as alice scontrol token; as alice sluice web
  the token's signature is wrong
  scontrol: error: Error fetching token: Access/permission denied: the site lets only root make tokens
  sluice: error: Access/permission denied: the site lets only root make tokens
  [1]
