{{/* Each takes a dict of `root`, `part` (web or a queue) and `values` (that part's). */}}

{{- define "textocr.selector" -}}
app.kubernetes.io/name: textocr
app.kubernetes.io/instance: {{ .root.Release.Name | quote }}
app.kubernetes.io/component: {{ .part }}
{{- end }}

{{/* A Deployment, up to its container's arguments. */}}
{{- define "textocr.deployment" -}}
{{- $all := .root.Values -}}
{{- $resources := deepCopy (.values.resources | default dict) -}}
{{- $image := required "Set image to your build of deploy/Dockerfile." $all.image -}}
{{- if .values.gpus -}}
{{- $image = required "Set cudaImage, or workers.gpu.gpus to 0." $all.cudaImage -}}
{{- $resources = merge $resources (dict "limits" (dict "nvidia.com/gpu" .values.gpus)) -}}
{{- end -}}
{{- $env := dict "TEXTOCR_PUBLIC_URL" (printf "https://%s" (required "Set host." $all.host)) -}}
{{- $_ := set $env "TEXTOCR_STORAGE_URL" (required "Set storageUrl: pods share no disk." $all.storageUrl) -}}
{{- $secret := required "Set secretName." $all.secretName -}}
apiVersion: apps/v1
kind: Deployment
metadata:
  name: {{ .root.Release.Name }}-{{ .part }}
  labels: {{- include "textocr.selector" . | nindent 4 }}
spec:
  replicas: {{ .values.replicas }}
  # An upgrade migrates the database, which the old release must not be using.
  strategy: {type: Recreate}
  selector:
    matchLabels: {{- include "textocr.selector" . | nindent 6 }}
  template:
    metadata:
      labels: {{- include "textocr.selector" . | nindent 8 }}
    spec:
      # Or a Service called textocr would set variables that look like settings.
      enableServiceLinks: false
      automountServiceAccountToken: false
      {{- with $all.serviceAccountName }}
      serviceAccountName: {{ . | quote }}
      {{- end }}
      imagePullSecrets: {{ toJson $all.imagePullSecrets }}
      nodeSelector: {{ toJson (.values.nodeSelector | default dict) }}
      tolerations: {{ toJson (.values.tolerations | default list) }}
      securityContext:
        runAsNonRoot: true
        runAsUser: 1000
        fsGroup: 1000
        seccompProfile: {type: RuntimeDefault}
      volumes:
        - {name: data, emptyDir: {}}
        - {name: shared-memory, emptyDir: {medium: Memory}}
      containers:
        - name: {{ .part }}
          image: {{ $image | quote }}
          resources: {{ toJson $resources }}
          securityContext:
            allowPrivilegeEscalation: false
            capabilities: {drop: [ALL]}
          volumeMounts:
            - {name: data, mountPath: /data}
            - {name: shared-memory, mountPath: /dev/shm}
          envFrom:
            - secretRef: {name: {{ $secret | quote }}}
          env:
            {{- /* By name too, so that no pod starts without them on a database or key of its own. */}}
            {{- range list "DATABASE_URL" "TEXTOCR_SECRET_KEY" }}
            - name: {{ . }}
              valueFrom:
                secretKeyRef: {name: {{ $secret | quote }}, key: {{ . }}}
            {{- end }}
            {{- range $name, $value := merge $env $all.env }}
            - name: {{ $name }}
              {{- /* YAML's large whole numbers arrive as floats, and would be written 2e+08. */}}
              value: {{ ternary (toJson $value) $value (kindIs "float64" $value) | quote }}
            {{- end }}
{{- end }}
