compliant: NonCompliant
history:
  - message: "NonCompliant; violation - configmaps [settings] not found in namespace this-other-namespace"
