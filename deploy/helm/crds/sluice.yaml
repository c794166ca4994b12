# One list, so that the three kinds can share parts of their schemas.
apiVersion: v1
kind: List
items:
- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: sluiceclusters.sluice.hpc}
  spec:
    group: sluice.hpc
    scope: Namespaced
    names: {kind: SluiceCluster, plural: sluiceclusters, singular: sluicecluster, categories: [sluice]}
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
      - {name: Phase, type: string, jsonPath: .status.phase}
      - &message {name: Message, type: string, jsonPath: '.status.conditions[?(@.type=="Ready")].message'}
      - &age {name: Age, type: date, jsonPath: .metadata.creationTimestamp}
      schema:
        openAPIV3Schema:
          description: A Sluice cluster's controllers, login pods and configuration.
          type: object
          required: [spec]
          properties:
            metadata:
              type: object
              properties:
                name: &name {type: string, maxLength: 36, pattern: '^[a-z]([-a-z0-9]*[a-z0-9])?$'}
            spec:
              type: object
              required: [image]
              x-kubernetes-validations:
              - rule: >-
                  !has(self.controller.external) || !(has(self.settings) || has(self.partitions) || has(self.files)
                  || has(self.plugins) || has(self.healing) || has(self.rest))
                fieldPath: .controller.external
                message: an external controller has its own settings, partitions, files, plugins, healing and rest
              - {rule: self.maintenance != 'Refill' || has(self.sharedRoot), fieldPath: .maintenance, message: Refill needs a sharedRoot}
              properties:
                image: &text {type: string, minLength: 1, maxLength: 1024}
                imagePullPolicy: {type: string, enum: [Always, IfNotPresent, Never]}
                imagePullSecrets: &texts {type: array, maxItems: 64, items: *text}
                maintenance:
                  description: Stop removes the login pods, and each worker once it is empty. Refill then also fills the shared root anew.
                  type: string
                  enum: [None, Stop, Refill]
                  default: None
                controller:
                  type: object
                  default: {replicas: 1}
                  x-kubernetes-validations:
                  - {rule: self.replicas == 1 || has(self.postgres), fieldPath: .replicas, message: standbys need postgres}
                  - {rule: '!(has(self.external) && has(self.postgres))', fieldPath: .postgres, message: an external controller has its own store}
                  - rule: has(self.postgres) == has(oldSelf.postgres) && has(self.external) == has(oldSelf.external)
                    message: postgres and external cannot be added or removed, since the jobs would stay behind
                  properties:
                    replicas: {type: integer, minimum: 1, maximum: 5, default: 1}
                    storage:
                      description: The claim for SQLite. It is made once, and never changed or deleted.
                      type: object
                      default: {}
                      properties:
                        size: {type: string, pattern: &quantity '^[0-9]+(\.[0-9]+)?([KMGTP]i|[kMGTP])?$', default: 10Gi}
                        storageClassName: {type: string}
                    postgres:
                      type: object
                      required: [url]
                      properties:
                        url: {type: string, maxLength: 1024, pattern: '^postgres(ql)?://[^"\s]+$'}
                        passwordSecret: {<<: *text, description: A Secret with the key password.}
                    external:
                      description: A controller outside Kubernetes, which the pods join.
                      type: object
                      required: [address, tokenSecret]
                      properties:
                        address: {type: string, maxLength: 300, pattern: '^[^\s-]\S*$'}
                        tokenSecret: {<<: *text, description: 'A Secret with the key token, which is for a login host.'}
                    pod: &pod
                      description: These pass through to the pod, or to its main container. The API server checks them there.
                      type: object
                      properties:
                        image: *text
                        labels: &map {type: object, maxProperties: 64, additionalProperties: {type: string}}
                        annotations: *map
                        nodeSelector: *map
                        affinity: &any {type: object, x-kubernetes-preserve-unknown-fields: true}
                        tolerations: &many {type: array, items: *any}
                        topologySpreadConstraints: *many
                        priorityClassName: *text
                        runtimeClassName: *text
                        serviceAccountName: *text
                        hostUsers: {type: boolean}
                        terminationGracePeriodSeconds: {type: integer, minimum: 0}
                        podSecurityContext: *any
                        securityContext: *any
                        resources: *any
                        env: *many
                        volumes: *many
                        volumeMounts: *many
                        initContainers: *many
                        sidecars: *many
                        livenessProbe: *any
                        readinessProbe: *any
                        startupProbe: *any
                        sharedMemory: {type: string, pattern: *quantity, description: The size of /dev/shm.}
                login:
                  type: object
                  default: {}
                  properties:
                    replicas: {type: integer, minimum: 0, maximum: 100, default: 1}
                    rootKeys: {type: array, maxItems: 64, items: {type: string, maxLength: 4096, pattern: '^[^\r\n]+$'}}
                    serviceType: {type: string, enum: [ClusterIP, NodePort, LoadBalancer], default: ClusterIP}
                    serviceAnnotations: *map
                    sshdSettings: &settings
                      type: object
                      maxProperties: 256
                      additionalProperties: {x-kubernetes-int-or-string: true, maxLength: 4096, pattern: '^[^"\x00-\x1f]+$'}
                    pod: *pod
                settings: {<<: *settings, description: Keys of slurm.conf.}
                partitions:
                  description: By name. Without any, one called main has all nodes.
                  type: object
                  maxProperties: 256
                  x-kubernetes-validations:
                  - {rule: 'self.filter(name, self[name].default).size() <= 1', message: only one may be the default}
                  additionalProperties:
                    type: object
                    properties:
                      nodeSets: &names {type: array, minItems: 1, maxItems: 64, items: *name}
                      default: {type: boolean, default: false}
                      settings: {<<: *settings, description: Keys of a PartitionName line.}
                files: {<<: *map, description: 'Files beside slurm.conf, by name, such as gres.conf, cgroup.conf or a prolog.'}
                plugins:
                  description: SPANK plugins, which the image or the shared root must have.
                  type: array
                  items:
                    type: object
                    required: [path]
                    properties:
                      path: {type: string, pattern: '^/[^\s#\\]+$'}
                      required: {type: boolean, default: true}
                      arguments: &words {type: array, items: {type: string, pattern: '^[^\s"]+$'}}
                topology:
                  type: object
                  required: [labels]
                  x-kubernetes-validations:
                  - {rule: self.kind == oldSelf.kind && self.labels == oldSelf.labels, message: 'to change kind or labels, first remove the topology'}
                  - {rule: self.kind == 'Block' || !has(self.blockSize), fieldPath: .blockSize, message: only blocks have a size}
                  properties:
                    kind: {type: string, enum: [Tree, Block], default: Tree}
                    labels: {type: array, minItems: 1, maxItems: 16, items: *text, description: 'Of hosts, from the widest to the closest.'}
                    blockSize: &count {type: integer, minimum: 1}
                sharedRoot:
                  description: A volume that jobs and logins see as /.
                  type: object
                  x-kubernetes-validations:
                  - {rule: has(self.claimName) != has(self.size), message: give either claimName or size}
                  - {rule: '!has(self.fromBackup) || has(self.backup)', fieldPath: .fromBackup, message: it needs backup.claimName}
                  properties:
                    claimName: *text
                    size: {type: string, pattern: *quantity}
                    storageClassName: {type: string}
                    image: {<<: *text, description: "What fills it, if not the cluster's image."}
                    fromBackup: {type: string, pattern: '^[A-Za-z0-9][-A-Za-z0-9_.]*$', description: A backup that fills it instead.}
                    backup:
                      type: object
                      required: [claimName]
                      properties:
                        claimName: *text
                        schedule: {<<: *text, default: 0 3 * * *}
                        keep: {<<: *count, default: 7}
                    pod: *pod
                directory:
                  description: An SSSD sidecar in each pod.
                  type: object
                  required: [sssdSecret]
                  properties:
                    sssdSecret: {<<: *text, description: A Secret with the key sssd.conf.}
                    image: *text
                healing:
                  type: object
                  properties:
                    maxHealing: &share {x-kubernetes-int-or-string: true, minimum: 0, pattern: '^[0-9]+%?$'}
                    maxFailing: *share
                    cures:
                      description: By cause.
                      type: object
                      additionalProperties:
                        type: object
                        required: [steps]
                        properties:
                          steps: {type: array, minItems: 1, items: {type: string, enum: [reboot, replace, check, return, drain]}}
                          waitSeconds: &seconds {type: integer, minimum: 0}
                          memorySeconds: *seconds
                          jobs: {type: string, enum: [wait, requeue]}
                          reason: *text
                hosts:
                  type: object
                  properties:
                    maintenanceConditions: *texts
                    exemptLabels: *map
                    replacement: {type: string, enum: [None, Cordon, Delete], default: None}
                    maxReplacing: {<<: *count, default: 1}
                    notReadySeconds: {<<: *count, default: 900}
                rest:
                  type: object
                  x-kubernetes-validations:
                  - {rule: has(self.tlsSecret) != self.plainHttp, message: give either tlsSecret or plainHttp}
                  properties:
                    tlsSecret: *text
                    plainHttp: {type: boolean, default: false}
                    openMetrics: {type: boolean, default: false}
                logs:
                  type: object
                  properties:
                    endpoint: {type: string, pattern: '^https?://\S+$', description: Takes OpenTelemetry's logs as JSON.}
                    headersSecret: {<<: *text, description: Each of its keys is a header.}
                    labels: *map
                notices:
                  type: object
                  required: [urlSecret]
                  properties:
                    urlSecret: {<<: *text, description: A Secret with the key url.}
                    states:
                      type: array
                      items: {type: string, enum: [COMPLETED, CANCELLED, FAILED, TIMEOUT, NODE_FAIL, PREEMPTED, BOOT_FAIL, DEADLINE, OUT_OF_MEMORY]}
            status:
              type: object
              # So that `helm --wait` does not take one that no operator has seen for ready.
              default: &unseen {observedGeneration: 0}
              properties:
                observedGeneration: &number {type: integer}
                phase: {type: string}
                conditions: &conditions
                  type: array
                  items:
                    type: object
                    properties:
                      type: {type: string}
                      status: {type: string}
                      reason: {type: string}
                      message: {type: string}
                      lastTransitionTime: {type: string, format: date-time}
                      observedGeneration: *number

- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: nodesets.sluice.hpc}
  spec:
    group: sluice.hpc
    scope: Namespaced
    names: {kind: NodeSet, plural: nodesets, singular: nodeset, categories: [sluice]}
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources:
        status: {}
        scale: {specReplicasPath: .spec.replicas, statusReplicasPath: .status.replicas, labelSelectorPath: .status.selector}
      additionalPrinterColumns:
      - {name: Nodes, type: integer, jsonPath: .spec.replicas}
      - {name: Pods, type: integer, jsonPath: .status.replicas}
      - {name: Ready, type: integer, jsonPath: .status.readyReplicas}
      - *message
      - *age
      schema:
        openAPIV3Schema:
          description: Workers that are alike. They are called NAME-0, NAME-1 and so on.
          type: object
          required: [spec]
          x-kubernetes-validations:
          - {rule: "!(self.metadata.name in ['all', 'default'])", message: metadata.name cannot be all or default}
          properties:
            metadata: {type: object, properties: {name: *name}}
            spec:
              type: object
              required: [cluster, cpus, memoryMiB]
              x-kubernetes-validations:
              - {rule: has(self.elastic) == has(oldSelf.elastic), fieldPath: .elastic, message: it cannot be added or removed}
              properties:
                cluster: &cluster
                  <<: *name
                  description: A SluiceCluster of the same namespace.
                  x-kubernetes-validations: [{rule: self == oldSelf, message: it cannot be changed}]
                replicas: {type: integer, minimum: 0, maximum: 100000, default: 1, description: The nodes. An elastic one has a pod only while it is needed.}
                elastic:
                  type: object
                  properties:
                    idleSeconds: {<<: *count, default: 300}
                cpus: {type: integer, minimum: 1, maximum: 65533}
                memoryMiB: {type: integer, minimum: 16}
                gpus:
                  type: object
                  required: [count]
                  properties:
                    count: {<<: *count, maximum: 1024}
                    type: &word {type: string, maxLength: 64, pattern: '^[A-Za-z0-9][-A-Za-z0-9_.]*$'}
                    resource: {type: string, pattern: '^[^/]+/[^/]+$', default: nvidia.com/gpu}
                features: {type: array, maxItems: 64, items: *word}
                settings: {<<: *settings, description: Further keys of a NodeName line.}
                maxUnavailable: {<<: *count, default: 1}
                pod: *pod
            status:
              type: object
              default: {observedGeneration: 0, replicas: 0}
              properties:
                observedGeneration: *number
                replicas: *number
                readyReplicas: *number
                updatedReplicas: *number
                selector: {type: string}
                conditions: *conditions

- apiVersion: apiextensions.k8s.io/v1
  kind: CustomResourceDefinition
  metadata: {name: checks.sluice.hpc}
  spec:
    group: sluice.hpc
    scope: Namespaced
    names: {kind: Check, plural: checks, singular: check, categories: [sluice]}
    versions:
    - name: v1alpha1
      served: true
      storage: true
      subresources: {status: {}}
      additionalPrinterColumns:
      - {name: Nodes, type: integer, jsonPath: .status.nodes}
      - {name: Passing, type: integer, jsonPath: .status.passing}
      - {name: Failing, type: integer, jsonPath: .status.failing}
      - *message
      - *age
      schema:
        openAPIV3Schema:
          description: A line of health.conf. With neither script nor program, it is the shipped check of that name.
          type: object
          required: [spec]
          properties:
            metadata: {type: object, properties: {name: *name}}
            spec:
              type: object
              required: [cluster]
              x-kubernetes-validations:
              - {rule: '!(has(self.script) && has(self.program))', fieldPath: .script, message: give a script or a program}
              - rule: '!has(self.gate) || !self.gate || !has(self.onFailure) || self.onFailure == "drain"'
                fieldPath: .gate
                message: only a check that drains can be a gate
              properties:
                cluster: *cluster
                type: {type: string, enum: [passive, active]}
                script: {type: string, minLength: 1, maxLength: 65536}
                program: {type: string, pattern: '^/[^"\s]+$'}
                arguments: *words
                environment: {type: object, additionalProperties: {type: string, pattern: '^[^,"\s]*$'}}
                when: {type: array, items: {type: string, enum: [never, periodic, before, after, start, boot, join]}}
                nodeSets: *names
                platforms: {type: array, items: *word}
                timeoutSeconds: *count
                onFailure: {type: string, enum: [drain, comment, none]}
                cause: *word
                maxFailing: *share
                suspend: {type: boolean}
                intervalSeconds: *count
                stagger: {type: boolean}
                nodeStates: {type: array, items: {type: string, enum: [any, idle, nondrained_idle, mixed, alloc]}}
                failures: *count
                skip: {type: array, items: {type: string, enum: [cpu-jobs, partial-gpu-jobs]}}
                schedule: *text
                after: *names
                gate: {type: boolean}
                nodesPerJob: *count
                once: {type: boolean}
                maxJobs: *count
                partition: *word
                output: {type: string, pattern: '^/'}
                keepPassed: {<<: *count, maximum: 100}
                keepFailed: {<<: *count, maximum: 100}
            status:
              type: object
              default: *unseen
              properties:
                observedGeneration: *number
                nodes: *number
                passing: *number
                failing: *number
                erring: *number
                lastRun:
                  type: object
                  properties: {job: *number, nodes: {type: string}, outcome: {type: string}, time: {type: string}}
                conditions: *conditions
