apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 20-crash-kernel
  labels:
    machineconfiguration.openshift.io/role: master
spec:
  kernelArguments:
    - crashkernel=512M
