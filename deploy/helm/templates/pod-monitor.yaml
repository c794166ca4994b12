{{- if .Values.podMonitor.enabled }}
{{- if not (dig "rest" "openMetrics" false .Values.cluster) }}
{{- fail "podMonitor needs cluster.rest.openMetrics" }}
{{- end }}
apiVersion: monitoring.coreos.com/v1
kind: PodMonitor
metadata:
  name: {{ .Release.Name }}
  labels: {{ toJson .Values.podMonitor.labels }}
spec:
  selector:
    matchLabels:
      sluice.hpc/cluster: {{ .Release.Name }}
      sluice.hpc/role: controller
  podMetricsEndpoints:
    - port: rest
      path: /metrics
      interval: {{ .Values.podMonitor.interval }}
      scheme: {{ if .Values.cluster.rest.tlsSecret }}https{{ else }}http{{ end }}
      {{- with .Values.podMonitor.tlsConfig }}
      tlsConfig: {{ toJson . }}
      {{- end }}
{{- end }}
