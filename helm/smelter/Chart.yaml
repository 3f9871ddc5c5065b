apiVersion: v2
name: smelter
description: Loads a data warehouse from SQL and YAML.
type: application
version: 0.1.0
appVersion: 0.1.0
# From here on, a Job labels its pods with batch.kubernetes.io/controller-uid.
kubeVersion: ">=1.27.0-0"
