compliant: NonCompliant
history:
  - message: "NonCompliant; violation - configmaps [settings] not found in namespaces: test1, test4, test5"
