apiVersion: machineconfiguration.openshift.io/v1
kind: MachineConfig
metadata:
  name: 10-sctp
  labels:
    machineconfiguration.openshift.io/role: master
spec:
  config:
    ignition:
      version: 3.2.0
    storage:
      files:
        - path: /etc/modules-load.d/sctp.conf
          mode: 0644
          contents:
            source: data:,sctp
