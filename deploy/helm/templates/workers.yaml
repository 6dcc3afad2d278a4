{{- range $queue, $values := .Values.workers }}
{{- if not (has $queue (list "default" "assist" "gpu")) }}
{{- fail (printf "workers.%s: the queues are default, assist and gpu." $queue) }}
{{- end }}
{{- if $values.replicas }}
---
{{ include "textocr.deployment" (dict "root" $ "part" $queue "values" $values) }}
          args: [worker, --queue, {{ $queue }}]
{{- end }}
{{- end }}
