# The hub's side, for a cluster that has Open Cluster Management's CRDs and its placement controller.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [namespace.yaml, account.yaml, role.yaml, deployment.yaml]
