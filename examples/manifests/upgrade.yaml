# Good until OpenShift 4.19 (Kubernetes 1.32), which no longer serves this version.
apiVersion: flowcontrol.apiserver.k8s.io/v1beta3
kind: FlowSchema
metadata:
  name: shop-jobs
spec:
  priorityLevelConfiguration: {name: workload-low}
