{{- if .Values.ingress.enabled }}
{{- $host := (required "ingress.enabled needs publicUrl" .Values.publicUrl | urlParse).hostname -}}
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata:
  {{- include "unstick.metadata" . | nindent 2 }}
  annotations:
    {{- toYaml .Values.ingress.annotations | nindent 4 }}
spec:
  {{- with .Values.ingress.className }}
  ingressClassName: {{ quote . }}
  {{- end }}
  {{- with .Values.ingress.tlsSecret }}
  tls:
    - hosts: [{{ quote $host }}]
      secretName: {{ quote . }}
  {{- end }}
  rules:
    - host: {{ quote $host }}
      http:
        paths:
          - path: /
            pathType: Prefix
            backend:
              service:
                name: {{ .Release.Name }}
                port:
                  name: api
{{- end }}
