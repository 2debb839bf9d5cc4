# A managed cluster without Open Cluster Management.
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [../../crds/agent, ../../agent]
