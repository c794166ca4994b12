{{- $name := printf "%s-operator" .Release.Name }}
{{- $wide := printf "sluice.%s.%s" .Release.Namespace .Release.Name }}
{{- $cluster := .Values.cluster }}
{{- $replacement := dig "hosts" "replacement" "None" $cluster }}
{{- $secrets := list (printf "%s-keys" .Release.Name) (printf "%s-host-keys" .Release.Name)
      (dig "notices" "urlSecret" "" $cluster) (dig "controller" "external" "tokenSecret" "" $cluster) }}
apiVersion: v1
kind: ServiceAccount
metadata:
  name: {{ $name }}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata:
  name: {{ $name }}
rules:
  - {apiGroups: [sluice.hpc], resources: [sluiceclusters, nodesets, checks], verbs: [list, watch]}
  - {apiGroups: [sluice.hpc], resources: [sluiceclusters/status, nodesets/status, checks/status], verbs: [patch]}
  - {apiGroups: [""], resources: [pods, services, configmaps], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [""], resources: [persistentvolumeclaims], verbs: [list, watch, create, patch]}
  - {apiGroups: [""], resources: [secrets], verbs: [create]}
  - {apiGroups: [""], resources: [secrets], verbs: [get], resourceNames: {{ compact $secrets | toJson }}}
  - {apiGroups: [apps], resources: [statefulsets], verbs: [list, watch, create, patch]}
  - {apiGroups: [batch], resources: [jobs, cronjobs], verbs: [list, watch, create, patch, delete]}
  - {apiGroups: [policy], resources: [poddisruptionbudgets], verbs: [list, watch, create, patch]}
  - {apiGroups: [coordination.k8s.io], resources: [leases], verbs: [get, update], resourceNames: [{{ $name }}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata:
  name: {{ $name }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: Role, name: {{ $name }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata:
  name: {{ $wide }}
rules:
  - apiGroups: [""]
    resources: [nodes]
    verbs: [list, watch{{ if ne $replacement "None" }}, patch{{ end }}{{ if eq $replacement "Delete" }}, delete{{ end }}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata:
  name: {{ $wide }}
roleRef: {apiGroup: rbac.authorization.k8s.io, kind: ClusterRole, name: {{ $wide }}}
subjects:
  - {kind: ServiceAccount, name: {{ $name }}, namespace: {{ quote .Release.Namespace }}}
