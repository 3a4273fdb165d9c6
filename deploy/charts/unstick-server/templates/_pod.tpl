{{- define "unstick.selector" -}}
app.kubernetes.io/name: {{ .Chart.Name }}
app.kubernetes.io/instance: {{ .Release.Name }}
{{- end }}

{{- define "unstick.labels" -}}
{{ include "unstick.selector" . }}
app.kubernetes.io/version: {{ .Chart.AppVersion | quote }}
{{- end }}

{{- define "unstick.metadata" -}}
name: {{ .Release.Name }}
namespace: {{ .Release.Namespace }}
labels:
  {{- include "unstick.labels" . | nindent 2 }}
{{- end }}

{{/* Kubernetes expands $(NAME) in a value, and reads $$ as $. */}}
{{- define "unstick.env" -}}
{{- range $name, $value := . }}
{{- /* Helm reads a number as a float, and would print a million as 1e+06. */}}
{{- $text := ternary (toJson $value) (toString $value) (kindIs "float64" $value) }}
{{- if ne $text "" }}
- name: {{ $name }}
  value: {{ $text | replace "$" "$$" | quote }}
{{- end }}
{{- end }}
{{- end }}

{{- define "unstick.container" -}}
image: {{ printf "%s:%s" .Values.image.repository (.Values.image.tag | default .Chart.AppVersion) | quote }}
imagePullPolicy: {{ .Values.image.pullPolicy }}
securityContext:
  allowPrivilegeEscalation: false
  readOnlyRootFilesystem: true
  capabilities:
    drop: [ALL]
resources:
  {{- toYaml .Values.resources | nindent 2 }}
{{- end }}

{{- define "unstick.placement" -}}
{{- range $field := list "imagePullSecrets" "nodeSelector" "tolerations" "affinity" "priorityClassName" }}
{{- with get $.Values $field }}
{{ dict $field . | toYaml }}
{{- end }}
{{- end }}
securityContext:
  {{- toYaml .Values.podSecurityContext | nindent 2 }}
{{- end }}
