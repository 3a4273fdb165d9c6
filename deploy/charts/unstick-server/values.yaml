# Required: the name of a Secret with the keys database-url and admin-token.
secret: ""
# Other keys of that Secret to use: direct-database-url, encryption-keys, oidc-client-secret.
otherSecretKeys: []

# The URL that people open, such as https://unstick.example.com.
publicUrl: ""

# The name of a kubernetes.io/tls Secret, to serve HTTPS from the Pod itself. A renewed one needs no restart.
# Tell an Ingress so, as with the annotation nginx.ingress.kubernetes.io/backend-protocol: HTTPS.
tlsSecret: ""

service:
  type: ClusterIP
  annotations: {}

# For the host of publicUrl.
ingress:
  enabled: false
  className: ""
  tlsSecret: ""
  annotations:
    nginx.ingress.kubernetes.io/proxy-body-size: 4m

replicas: 2

image:
  repository: unstick-server
  tag: ""
  pullPolicy: IfNotPresent

# For 15,000 clusters on two replicas. docs/performance.md has the measurements.
resources:
  requests:
    cpu: 200m
    memory: 256Mi
  limits:
    memory: 1Gi

# A ConfigMap of PEM certificates to trust beside the public ones.
caConfigMap: ""

# A ConfigMap whose key releases.toml adds Kubernetes releases and support dates. It is read at start.
releasesConfigMap: ""

# A ConfigMap whose key known-issues.toml adds to the catalogue of known issues. It is read at start.
knownIssuesConfigMap: ""

# A PersistentVolumeClaim that every replica can write, which gets audit entries before UNSTICK_AUDIT_HISTORY prunes them.
# Most volumes also need podSecurityContext.fsGroup: 65532.
auditArchiveClaim: ""

# Any other environment variables, such as UNSTICK_OIDC_ISSUER or HTTPS_PROXY.
env: {}

# Needs the Prometheus Operator.
podMonitor:
  enabled: false
  labels: {}

podSecurityContext:
  runAsNonRoot: true
  seccompProfile:
    type: RuntimeDefault
podAnnotations: {}
imagePullSecrets: []
nodeSelector: {}
tolerations: []
affinity: {}
priorityClassName: ""
