apiVersion: v2
name: cache
description: The shop's cache
version: 1.0.0
appVersion: "8.1"
kubeVersion: ">=1.25.0-0"
