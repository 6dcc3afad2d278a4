# Built from deploy/Dockerfile and pushed to a registry of yours. Required.
image: ""
# The same with DEVICE=cuda. Required for a worker that has `gpus`.
cudaImage: ""
imagePullSecrets: []

# The name at which people reach it, over TLS. Required.
host: ""
# s3://BUCKET/FOLDER. Required, as pods share no disk.
storageUrl: ""
# A Secret of yours, each key of which becomes a variable. It must hold DATABASE_URL and
# TEXTOCR_SECRET_KEY, and may hold AWS keys, CELERY_BROKER_URL and TEXTOCR_METRICS_TOKEN. Required.
secretName: ""
# Other variables, such as AWS_REGION. docs/deployment.md lists them.
env: {}
# For a cloud role that gives the bucket's keys.
serviceAccountName: ""

web:
  replicas: 2
  processes: 2
  resources:
    requests: {cpu: 500m, memory: 1Gi}

ingress:
  enabled: true
  className: ""
  # The controller must let uploads through: a photo may be 200 MB, and a zip far more.
  annotations: {}
  # The Secret that holds, or is to be given, the certificate. By default RELEASE-tls.
  tlsSecretName: ""

# By queue. Each worker does one task at a time.
workers:
  default:
    replicas: 1
    resources:
      requests: {cpu: 500m, memory: 1Gi}
  assist:
    replicas: 1
    resources:
      requests: {cpu: "1", memory: 2Gi}
  gpu:
    replicas: 1
    # With 0 it trains on the CPU.
    gpus: 1
    resources:
      requests: {cpu: "4", memory: 16Gi}
    nodeSelector: {}
    tolerations:
      - {key: nvidia.com/gpu, operator: Exists, effect: NoSchedule}
