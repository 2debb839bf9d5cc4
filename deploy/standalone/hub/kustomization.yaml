# A hub without Open Cluster Management: our own CRDs, and placements decided by muster.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../crds/hub, ../../hub, decide.yaml]
patches:
  - target: {kind: Deployment, name: muster-hub}
    patch: |
      - {op: add, path: /spec/template/spec/containers/0/args/-, value: --decide-placements}
