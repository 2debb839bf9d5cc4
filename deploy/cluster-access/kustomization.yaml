# On the hub, once for each cluster: kubectl apply -k deploy/cluster-access -n CLUSTER
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
resources: [access.yaml]
