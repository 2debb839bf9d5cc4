compliant: NonCompliant
history:
  - message: "NonCompliant; violation - configmaps [settings] not found in namespaces: test3, test5"
