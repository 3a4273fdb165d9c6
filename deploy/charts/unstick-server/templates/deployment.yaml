{{- $env := dict
  "UNSTICK_LISTEN" "[::]:8080"
  "UNSTICK_METRICS_LISTEN" "[::]:9090"
  "UNSTICK_PUBLIC_URL" .Values.publicUrl
  "UNSTICK_DRAIN" "5s"
  "UNSTICK_LOG_FORMAT" "json"
  "DATABASE_URL_FILE" "/etc/unstick/secrets/database-url"
  "UNSTICK_TLS_CERT" (empty .Values.tlsSecret | ternary "" "/etc/unstick/tls/tls.crt")
  "UNSTICK_TLS_KEY" (empty .Values.tlsSecret | ternary "" "/etc/unstick/tls/tls.key")
  "UNSTICK_RELEASES" (empty .Values.releasesConfigMap | ternary "" "/etc/unstick/releases/releases.toml")
  "UNSTICK_KNOWN_ISSUES" (empty .Values.knownIssuesConfigMap | ternary "" "/etc/unstick/known-issues/known-issues.toml")
  "UNSTICK_AUDIT_ARCHIVE" (empty .Values.auditArchiveClaim | ternary "" "/var/lib/unstick/audit")
  "SSL_CERT_DIR" (empty .Values.caConfigMap | ternary "" "/etc/ssl/certs:/etc/unstick/ca") }}
{{- range append .Values.otherSecretKeys "admin-token" }}
{{- $_ := set $env (printf "UNSTICK_%s_FILE" (upper . | replace "-" "_")) (print "/etc/unstick/secrets/" .) }}
{{- end }}
{{- $configMaps := dict "ca" .Values.caConfigMap "releases" .Values.releasesConfigMap "known-issues" .Values.knownIssuesConfigMap }}
{{- $scheme := empty .Values.tlsSecret | ternary "HTTP" "HTTPS" -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  {{- include "unstick.metadata" . | nindent 2 }}
spec:
  replicas: {{ .Values.replicas }}
  selector:
    matchLabels:
      {{- include "unstick.selector" . | nindent 6 }}
  template:
    metadata:
      labels:
        {{- include "unstick.labels" . | nindent 8 }}
      {{- with .Values.podAnnotations }}
      annotations:
        {{- toYaml . | nindent 8 }}
      {{- end }}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      {{- include "unstick.placement" . | trim | nindent 6 }}
      topologySpreadConstraints:
        - maxSkew: 1
          topologyKey: kubernetes.io/hostname
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels:
              {{- include "unstick.selector" . | nindent 14 }}
      containers:
        - name: server
          {{- include "unstick.container" . | nindent 10 }}
          env:
            {{- include "unstick.env" (mergeOverwrite $env .Values.env) | trim | nindent 12 }}
          ports:
            - {name: api, containerPort: 8080}
            - {name: metrics, containerPort: 9090}
          # It answers once its migrations have run.
          startupProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 3
            failureThreshold: 600
          livenessProbe:
            httpGet: {path: /healthz, port: api, scheme: {{ $scheme }}}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /readyz, port: api, scheme: {{ $scheme }}}
            periodSeconds: 5
            timeoutSeconds: 4
          volumeMounts:
            - {name: secrets, mountPath: /etc/unstick/secrets, readOnly: true}
            {{- if .Values.tlsSecret }}
            - {name: tls, mountPath: /etc/unstick/tls, readOnly: true}
            {{- end }}
            {{- if .Values.auditArchiveClaim }}
            - {name: audit, mountPath: /var/lib/unstick/audit}
            {{- end }}
            {{- range $name, $configMap := $configMaps }}
            {{- if $configMap }}
            - {name: {{ $name }}, mountPath: /etc/unstick/{{ $name }}, readOnly: true}
            {{- end }}
            {{- end }}
      volumes:
        - name: secrets
          secret:
            secretName: {{ quote .Values.secret }}
        {{- with .Values.tlsSecret }}
        - name: tls
          secret:
            secretName: {{ quote . }}
        {{- end }}
        {{- with .Values.auditArchiveClaim }}
        - name: audit
          persistentVolumeClaim:
            claimName: {{ quote . }}
        {{- end }}
        {{- range $name, $configMap := $configMaps }}
        {{- with $configMap }}
        - name: {{ $name }}
          configMap:
            name: {{ quote . }}
        {{- end }}
        {{- end }}
{{- if gt (int .Values.replicas) 1 }}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  {{- include "unstick.metadata" . | nindent 2 }}
spec:
  maxUnavailable: 1
  selector:
    matchLabels:
      {{- include "unstick.selector" . | nindent 6 }}
{{- end }}
