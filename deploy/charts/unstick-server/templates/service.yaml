apiVersion: v1
kind: Service
metadata:
  {{- include "unstick.metadata" . | nindent 2 }}
  {{- with .Values.service.annotations }}
  annotations:
    {{- toYaml . | nindent 4 }}
  {{- end }}
spec:
  type: {{ .Values.service.type }}
  selector:
    {{- include "unstick.selector" . | nindent 4 }}
  ports:
    - name: api
      port: {{ empty .Values.tlsSecret | ternary 80 443 }}
      appProtocol: {{ empty .Values.tlsSecret | ternary "http" "https" }}
      targetPort: api
