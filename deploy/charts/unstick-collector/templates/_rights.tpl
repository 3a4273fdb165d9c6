{{/* The writes that each name in allow needs, as "verb resource". */}}
{{- define "unstick.rights" -}}
probe: [patch pods, delete pods, patch jobs, delete jobs, patch jobs/status]
release-finalizer: [patch pods, patch jobs, create events]
force-delete-pod: [delete pods, patch pods/status, create events]
delete-finished: [delete pods, delete jobs, create events]
nudge: [patch jobs, create events]
delete-pending-pod: [delete pods, create events]
remove-finalizer: [patch pods, patch jobs, create events]
delete-job: [delete jobs, create events]
# The plain verbs are for the dry run that must first show a refusal, and for the nudge.
release-via-status: [patch pods, patch pods/status, patch jobs, patch jobs/status, create events]
{{- end }}

{{- define "unstick.joins" -}}
{{- if ne (list .Values.joinToken .Values.joinTokenSecret .Values.tokenSecret | compact | len) 1 }}
{{- fail "set one of joinToken, joinTokenSecret and tokenSecret; unstick join-tokens add makes a join token" }}
{{- end }}
{{- if not .Values.tokenSecret }}true{{ end }}
{{- end }}

{{/* Cluster-wide names hold the namespace, so that two installs never share one. */}}
{{- define "unstick.role" -}}
{{ .Release.Namespace }}:{{ .Release.Name }}
{{- end }}
