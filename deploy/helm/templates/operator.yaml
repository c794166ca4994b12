{{- $name := printf "%s-operator" .Release.Name }}
{{- $logs := .Values.cluster.logs | default dict }}
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata:
  name: {{ $name }}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ $name }}
spec:
  replicas: {{ .Values.operator.replicas }}
  selector:
    matchLabels: &labels
      app.kubernetes.io/name: sluice-operator
      app.kubernetes.io/instance: {{ .Release.Name }}
  template:
    metadata:
      labels: *labels
    spec:
      serviceAccountName: {{ $name }}
      enableServiceLinks: false
      nodeSelector: {{ toJson .Values.operator.nodeSelector }}
      tolerations: {{ toJson .Values.operator.tolerations }}
      imagePullSecrets:
        {{- range .Values.imagePullSecrets }}
        - name: {{ quote . }}
        {{- end }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 65534
        runAsGroup: 65534
        seccompProfile: {type: RuntimeDefault}
      containers:
        - name: operator
          image: {{ quote .Values.image }}
          imagePullPolicy: {{ .Values.imagePullPolicy }}
          command: [/opt/sluice/bin/sluiced, operator, --cluster, {{ quote .Release.Name }}{{ if .Values.operator.debug }}, --debug{{ end }}]
          env:
            - {name: SLUICE_OPERATOR_CONTROLLERS, value: {{ quote .Values.operator.controllers }}}
            - {name: SLUICE_POD, value: {{ dict "logs" $logs | toJson | replace "$" "$$" | toJson }}}
          resources: {{ toJson .Values.operator.resources }}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: scratch, mountPath: /tmp}
            {{- if $logs.headersSecret }}
            - {name: log-headers, mountPath: /etc/sluice/log-headers}
            {{- end }}
      volumes:
        - {name: scratch, emptyDir: {medium: Memory, sizeLimit: 16Mi}}
        {{- if $logs.headersSecret }}
        - {name: log-headers, secret: {secretName: {{ quote $logs.headersSecret }}}}
        {{- end }}
