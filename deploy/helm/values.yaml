# docs/kubernetes.md explains these.

# What deploy/image/build has made, where the hosts can pull it. There is no default.
image: ""
imagePullPolicy: IfNotPresent
imagePullSecrets: []

# The spec of the SluiceCluster, which is named after the release.
cluster: {}

# The specs of the NodeSets, by name. Without any, there is one called cpu, of two small workers.
nodeSets: {}

# The specs of the Checks, by name.
checks: {}

operator:
  replicas: 1
  # Of checks, cluster, hosts, logins, notices and workers. * is all, and -NAME leaves one out.
  controllers: "*"
  debug: false
  resources:
    requests: {cpu: 10m, memory: 64Mi}
  nodeSelector: {}
  tolerations: []

# For the Prometheus operator. It needs cluster.rest with openMetrics.
podMonitor:
  enabled: false
  interval: 30s
  labels: {}
  tlsConfig: {}
