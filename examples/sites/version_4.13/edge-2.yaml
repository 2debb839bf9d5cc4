apiVersion: ran.openshift.io/v1
kind: SiteConfig
metadata:
  name: edge-2
  namespace: edge-2
spec:
  baseDomain: example.com
  pullSecretRef:
    name: pull-secret
  clusterImageSetNameRef: openshift-4.13
  sshPublicKey: ssh-ed25519 AAAAexample ops@example.com
  clusters:
    - clusterName: edge-2
      clusterLabels:
        environment: edge
      clusterNetwork:
        - cidr: 10.128.0.0/14
          hostPrefix: 23
      machineNetwork:
        - cidr: 198.51.100.0/24
      serviceNetwork:
        - 172.30.0.0/16
      extraManifests:
        searchPaths: # A later folder's file wins over one of the same name.
          - sno-extra-manifest/
          - custom-manifests/
        filter:
          exclude:
            - 10-sctp.yaml
      nodes:
        - hostName: edge-2.example.com
          bmcAddress: redfish-virtualmedia://192.0.2.2/redfish/v1/Systems/1
          bmcCredentialsName:
            name: edge-2-bmc
          bootMACAddress: "02:00:5e:10:00:02"
          rootDeviceHints:
            deviceName: /dev/disk/by-path/pci-0000:00:17.0-ata-1
          nodeNetwork:
            interfaces:
              - name: eno1
                macAddress: "02:00:5e:10:00:02"
            config:
              interfaces:
                - name: eno1
                  type: ethernet
                  state: up
                  ipv4:
                    enabled: true
                    address:
                      - ip: 198.51.100.12
                        prefix-length: 24
