apiVersion: v2
name: sluice
description: A Sluice cluster and its operator
type: application
version: 0.1.0
appVersion: 0.1.0
kubeVersion: ">=1.30.0-0"
