apiVersion: v2
name: textocr
description: TextOCR Workbench's web servers and workers, on your own PostgreSQL and S3 bucket
type: application
version: 0.1.0
appVersion: "0.1.0"
kubeVersion: ">=1.30.0-0"
