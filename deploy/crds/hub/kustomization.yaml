# The kinds that a hub has, with the fields that muster acts on. Do not apply these over Open Cluster Management's.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources:
  - ../common
  - ansiblejobs.yaml
  - managedclusters.yaml
  - managedclustersetbindings.yaml
  - managedclustersets.yaml
  - placementbindings.yaml
  - placementdecisions.yaml
  - placements.yaml
  - policyautomations.yaml
  - policysets.yaml
