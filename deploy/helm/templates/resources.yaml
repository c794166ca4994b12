{{- $own := dict "cluster" .Release.Name }}
apiVersion: sluice.hpc/v1alpha1
kind: SluiceCluster
metadata:
  name: {{ .Release.Name }}
spec: {{ merge (deepCopy .Values.cluster) (pick .Values "image" "imagePullPolicy" "imagePullSecrets") | toJson }}
{{- $trial := fromYaml "cpu: {replicas: 2, cpus: 1, memoryMiB: 1024, pod: {resources: {requests: {cpu: 100m}}}}" }}
{{- range $name, $spec := .Values.nodeSets | default $trial }}
---
apiVersion: sluice.hpc/v1alpha1
kind: NodeSet
metadata:
  name: {{ quote $name }}
spec: {{ merge (deepCopy $spec) $own | toJson }}
{{- end }}
{{- range $name, $spec := .Values.checks }}
---
apiVersion: sluice.hpc/v1alpha1
kind: Check
metadata:
  name: {{ quote $name }}
spec: {{ merge (deepCopy $spec) $own | toJson }}
{{- end }}
