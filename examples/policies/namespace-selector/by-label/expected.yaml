compliant: NonCompliant
history:
  - message: "NonCompliant; violation - configmaps [settings] not found in namespace test2"
