{{- $web := dict "root" $ "part" "web" "values" .Values.web }}
{{ include "textocr.deployment" $web }}
          args: [web, --host, 0.0.0.0, --processes, {{ .Values.web.processes | quote }}]
          ports:
            - {name: http, containerPort: 8000}
          # An upgrade's backup and migrations come before the first answer.
          startupProbe:
            httpGet: {path: /health/live, port: http}
            periodSeconds: 2
            failureThreshold: 900
          livenessProbe:
            httpGet: {path: /health/live, port: http}
            timeoutSeconds: 10
            failureThreshold: 6
          readinessProbe:
            httpGet: {path: /health/ready, port: http}
            timeoutSeconds: 8
---
apiVersion: v1
kind: Service
metadata:
  name: {{ .Release.Name }}-web
  labels: {{- include "textocr.selector" $web | nindent 4 }}
spec:
  selector: {{- include "textocr.selector" $web | nindent 4 }}
  ports:
    - {name: http, port: 80, targetPort: http}
