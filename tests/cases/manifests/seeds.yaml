# Model-written manifests that the server accepts, with most of their fields set. The differential test mutates them.
apiVersion: v1
kind: Pod
metadata:
  name: full
  labels: {app: web}
  annotations: {example.com/note: a, container.apparmor.security.beta.kubernetes.io/app: runtime/default}
  finalizers: [example.com/keep]
  ownerReferences: [{apiVersion: apps/v1, kind: ReplicaSet, name: web, uid: u, controller: true}]
spec:
  serviceAccountName: web
  initContainers:
    - {name: init, image: busybox, resources: {limits: {cpu: 1}}}
    - {name: sidecar, image: "proxy:1", restartPolicy: Always, readinessProbe: {grpc: {port: 90}}, ports: [{containerPort: 90}]}
  containers:
    - name: app
      image: web:1
      ports: [{name: http, containerPort: 80, hostPort: 8080}, {name: dns, containerPort: 53, protocol: UDP}]
      env:
        - {name: A, value: b}
        - {name: POD, valueFrom: {fieldRef: {fieldPath: metadata.name}}}
        - {name: CPU, valueFrom: {resourceFieldRef: {resource: limits.cpu, divisor: 1m}}}
        - {name: KEY, valueFrom: {secretKeyRef: {name: s, key: k}}}
      envFrom: [{prefix: P_, configMapRef: {name: c}}]
      resources:
        requests: {cpu: 100m, memory: 64Mi, hugepages-2Mi: 4Mi}
        limits: {cpu: 1, memory: 128Mi, hugepages-2Mi: 4Mi, example.com/gpu: 1}
        claims: [{name: gpu}]
      resizePolicy: [{resourceName: cpu, restartPolicy: NotRequired}]
      volumeMounts:
        - {name: config, mountPath: /etc/app, subPath: a, readOnly: true, recursiveReadOnly: Enabled}
        - {name: all, mountPath: /all, mountPropagation: HostToContainer}
      volumeDevices: [{name: claim, devicePath: /dev/x}]
      livenessProbe: {httpGet: {port: http, httpHeaders: [{name: A, value: b}]}, terminationGracePeriodSeconds: 5}
      startupProbe: {exec: {command: [a]}}
      lifecycle: {preStop: {sleep: {seconds: 5}}, postStart: {tcpSocket: {port: 80}}}
      securityContext:
        allowPrivilegeEscalation: false
        capabilities: {add: [NET_ADMIN]}
        runAsUser: 1
        seccompProfile: {type: Localhost, localhostProfile: p.json}
  resourceClaims: [{name: gpu, resourceClaimName: gpu}]
  volumes:
    - {name: config, configMap: {name: c, items: [{key: k, path: p, mode: 256}]}}
    - {name: claim, persistentVolumeClaim: {claimName: c}}
    - name: all
      projected:
        sources:
          - secret: {name: s, items: [{key: k, path: s}]}
          - serviceAccountToken: {path: token}
          - downwardAPI: {items: [{path: l, fieldRef: {fieldPath: metadata.labels}}]}
---
apiVersion: v1
kind: PodTemplate
metadata: {name: placed}
template:
  metadata: {labels: {app: web}}
  spec:
    containers: [{name: a, image: a}]
    nodeSelector: {disk: ssd}
    tolerations: [{key: a, operator: Equal, value: b, effect: NoExecute, tolerationSeconds: 5}, {operator: Exists}]
    affinity:
      nodeAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          nodeSelectorTerms:
            - matchExpressions: [{key: zone, operator: In, values: [a]}]
              matchFields: [{key: metadata.name, operator: In, values: [node]}]
        preferredDuringSchedulingIgnoredDuringExecution:
          - {weight: 1, preference: {matchExpressions: [{key: size, operator: Gt, values: ["1"]}]}}
      podAntiAffinity:
        requiredDuringSchedulingIgnoredDuringExecution:
          - {topologyKey: zone, labelSelector: {matchLabels: {app: web}}, namespaces: [a], matchLabelKeys: [hash]}
    topologySpreadConstraints:
      - {maxSkew: 1, topologyKey: zone, whenUnsatisfiable: DoNotSchedule, minDomains: 1, labelSelector: {}, matchLabelKeys: [a]}
    dnsPolicy: None
    dnsConfig: {nameservers: [10.0.0.1], searches: [example.com], options: [{name: ndots}]}
    hostAliases: [{ip: 10.0.0.2, hostnames: [a]}]
    imagePullSecrets: [{name: pull}]
    readinessGates: [{conditionType: example.com/ready}]
    schedulingGates: [{name: wait}]
    securityContext: {fsGroup: 1, sysctls: [{name: net.core.somaxconn, value: "1"}], appArmorProfile: {type: RuntimeDefault}}
    resources: {limits: {cpu: 2}}
    os: {name: linux}
---
apiVersion: v1
kind: Pod
metadata: {name: windows}
spec:
  os: {name: windows}
  hostNetwork: true
  securityContext: {windowsOptions: {hostProcess: true, runAsUserName: 'NT AUTHORITY\SYSTEM'}}
  containers: [{name: a, image: a, ports: [{containerPort: 80}], securityContext: {windowsOptions: {gmsaCredentialSpecName: g}}}]
---
apiVersion: v1
kind: Pod
metadata: {name: pooled, labels: {hash: a}}
spec:
  hostUsers: false
  resources: {requests: {cpu: 1}, limits: {cpu: 2, memory: 1Gi}}
  containers: [{name: a, image: a, resources: {requests: {cpu: 500m}, limits: {memory: 1Gi}}, securityContext: {procMount: Unmasked}}]
  affinity:
    podAffinity:
      preferredDuringSchedulingIgnoredDuringExecution:
        - {weight: 1, podAffinityTerm: {topologyKey: zone, labelSelector: {matchLabels: {app: a}}, matchLabelKeys: [hash]}}
---
apiVersion: v1
kind: Pod
metadata: {name: drivers}
spec:
  containers: [{name: a, image: a}]
  volumes:
    - {name: a, hostPath: {path: /a, type: Directory}}
    - {name: b, emptyDir: {sizeLimit: 1Gi}}
    - {name: c, secret: {secretName: s, items: [{key: k, path: p}]}}
    - {name: d, nfs: {server: s, path: /p}}
    - {name: e, csi: {driver: csi.example.com, nodePublishSecretRef: {name: s}}}
    - {name: f, ephemeral: {volumeClaimTemplate: {spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}}}
    - {name: g, iscsi: {targetPortal: p, iqn: "iqn.2001-04.com.example:a", lun: 0}}
    - {name: h, fc: {targetWWNs: [a], lun: 1}}
    - {name: i, azureDisk: {diskName: d, diskURI: "https://d"}}
    - {name: j, gcePersistentDisk: {pdName: d}}
    - {name: k, flexVolume: {driver: d, options: {a: b}}}
    - {name: l, downwardAPI: {items: [{path: c, resourceFieldRef: {containerName: a, resource: limits.memory}}]}}
    - {name: m, quobyte: {registry: "r:1", volume: v}}
    - {name: o, gitRepo: {repository: r, directory: d}}
---
apiVersion: apps/v1
kind: Deployment
metadata: {name: web}
spec:
  replicas: 2
  minReadySeconds: 1
  selector: {matchLabels: {app: web}, matchExpressions: [{key: tier, operator: NotIn, values: [db]}]}
  strategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 10%}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a, ports: [{name: p, containerPort: 80}]}]}}
---
apiVersion: apps/v1
kind: ReplicaSet
metadata: {name: web}
spec:
  selector: {matchLabels: {app: web}}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: v1
kind: ReplicationController
metadata: {name: web}
spec:
  selector: {app: web}
  template: {metadata: {labels: {app: web}}, spec: {containers: [{name: a, image: a}]}}
---
apiVersion: apps/v1
kind: DaemonSet
metadata: {name: agent}
spec:
  selector: {matchLabels: {app: agent}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {maxSurge: 1, maxUnavailable: 0}}
  template: {metadata: {labels: {app: agent}}, spec: {hostNetwork: true, containers: [{name: a, image: a, ports: [{containerPort: 80}]}]}}
---
apiVersion: apps/v1
kind: StatefulSet
metadata: {name: db}
spec:
  serviceName: db
  selector: {matchLabels: {app: db}}
  updateStrategy: {type: RollingUpdate, rollingUpdate: {partition: 1}}
  template: {metadata: {labels: {app: db}}, spec: {containers: [{name: a, image: a, volumeMounts: [{name: data, mountPath: /d}]}]}}
  volumeClaimTemplates: [{metadata: {name: data}, spec: {accessModes: [ReadWriteOnce], resources: {requests: {storage: 1Gi}}}}]
---
apiVersion: apps/v1
kind: ControllerRevision
metadata: {name: web-1}
revision: 1
data: {a: b}
---
apiVersion: batch/v1
kind: Job
metadata: {name: indexed}
spec:
  completionMode: Indexed
  completions: 5
  parallelism: 5
  backoffLimitPerIndex: 1
  maxFailedIndexes: 2
  successPolicy: {rules: [{succeededIndexes: "0,2-3", succeededCount: 2}]}
  podFailurePolicy:
    rules:
      - {action: FailIndex, onExitCodes: {containerName: a, operator: In, values: [1, 2]}}
      - {action: Ignore, onPodConditions: [{type: DisruptionTarget}]}
  template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: Job
metadata: {name: manual}
spec:
  suspend: true
  manualSelector: true
  selector: {matchLabels: {job: manual}}
  template: {metadata: {labels: {job: manual}}, spec: {restartPolicy: OnFailure, containers: [{name: a, image: a}]}}
---
apiVersion: batch/v1
kind: CronJob
metadata: {name: nightly}
spec:
  schedule: "*/5 1-3 * jan mon"
  timeZone: Europe/Berlin
  jobTemplate: {spec: {template: {spec: {restartPolicy: Never, containers: [{name: a, image: a}]}}}}
---
apiVersion: v1
kind: Service
metadata: {name: inside}
spec:
  selector: {app: web}
  sessionAffinity: ClientIP
  ports: [{name: a, port: 80, targetPort: http, appProtocol: http}, {name: b, port: 53, protocol: UDP}]
---
apiVersion: v1
kind: Service
metadata: {name: outside}
spec:
  type: LoadBalancer
  externalTrafficPolicy: Local
  loadBalancerClass: example.com/lb
  loadBalancerSourceRanges: [10.0.0.0/8]
  externalIPs: [192.0.2.1]
  ports: [{port: 80}]
---
apiVersion: v1
kind: Service
metadata: {name: headless}
spec: {clusterIP: None, ipFamilies: [IPv4], selector: {app: db}}
---
apiVersion: v1
kind: Service
metadata: {name: alias}
spec: {type: ExternalName, externalName: db.example.com}
---
apiVersion: v1
kind: Endpoints
metadata: {name: db}
subsets: [{addresses: [{ip: 10.1.1.1, hostname: a}], ports: [{name: a, port: 1}, {name: b, port: 2}]}]
---
apiVersion: discovery.k8s.io/v1
kind: EndpointSlice
metadata: {name: db}
addressType: IPv4
endpoints: [{addresses: [10.1.1.1], hostname: a, hints: {forZones: [{name: z}]}}]
ports: [{name: a, port: 1}]
---
apiVersion: networking.k8s.io/v1
kind: Ingress
metadata: {name: web}
spec:
  ingressClassName: nginx
  defaultBackend: {resource: {apiGroup: example.com, kind: Bucket, name: b}}
  tls: [{hosts: ["*.example.com"], secretName: tls}]
  rules: [{host: a.example.com, http: {paths: [{path: /, pathType: Prefix, backend: {service: {name: web, port: {number: 80}}}}]}}]
---
apiVersion: networking.k8s.io/v1
kind: IngressClass
metadata: {name: nginx}
spec: {controller: example.com/nginx, parameters: {kind: K, name: k, scope: Namespace, namespace: a}}
---
apiVersion: networking.k8s.io/v1
kind: NetworkPolicy
metadata: {name: web}
spec:
  podSelector: {matchLabels: {app: web}}
  ingress: [{from: [{ipBlock: {cidr: 10.0.0.0/8, except: [10.1.0.0/16]}}, {podSelector: {}}], ports: [{port: 80, endPort: 90}]}]
  egress: [{to: [{namespaceSelector: {matchLabels: {a: b}}}]}]
---
apiVersion: v1
kind: ConfigMap
metadata: {name: frozen}
immutable: true
data: {a: b}
binaryData: {c: AA==}
---
apiVersion: v1
kind: Secret
metadata: {name: login}
type: kubernetes.io/basic-auth
data: {username: YQ==}
stringData: {password: b}
---
apiVersion: v1
kind: Secret
metadata: {name: pull}
type: kubernetes.io/dockerconfigjson
stringData: {.dockerconfigjson: "{}"}
---
apiVersion: v1
kind: PersistentVolumeClaim
metadata: {name: data}
spec:
  accessModes: [ReadWriteOnce]
  resources: {requests: {storage: 1Gi}}
  selector: {matchLabels: {a: b}}
  dataSource: {kind: PersistentVolumeClaim, name: other}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: local}
spec:
  accessModes: [ReadWriteOnce]
  capacity: {storage: 1Gi}
  local: {path: /mnt}
  nodeAffinity: {required: {nodeSelectorTerms: [{matchExpressions: [{key: host, operator: In, values: [a]}]}]}}
---
apiVersion: v1
kind: PersistentVolume
metadata: {name: csi}
spec:
  accessModes: [ReadWriteMany]
  capacity: {storage: 1Gi}
  csi: {driver: csi.example.com, volumeHandle: h, nodePublishSecretRef: {name: s, namespace: a}}
---
apiVersion: storage.k8s.io/v1
kind: StorageClass
metadata: {name: fast}
provisioner: csi.example.com
parameters: {type: ssd}
allowedTopologies: [{matchLabelExpressions: [{key: zone, values: [a]}]}]
---
apiVersion: storage.k8s.io/v1
kind: CSIDriver
metadata: {name: csi.example.com}
spec: {tokenRequests: [{audience: a, expirationSeconds: 600}]}
---
apiVersion: storage.k8s.io/v1
kind: VolumeAttributesClass
metadata: {name: gold}
driverName: csi.example.com
parameters: {iops: "1"}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: Role
metadata: {name: "app:reader"}
rules: [{apiGroups: [""], resources: [pods], verbs: [get]}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRole
metadata: {name: metrics}
rules: [{nonResourceURLs: [/metrics], verbs: [get]}]
aggregationRule: {clusterRoleSelectors: [{matchLabels: {a: b}}]}
---
apiVersion: rbac.authorization.k8s.io/v1
kind: RoleBinding
metadata: {name: readers}
roleRef: {kind: Role, name: reader}
subjects: [{kind: ServiceAccount, name: a}, {kind: User, name: u}]
---
apiVersion: rbac.authorization.k8s.io/v1
kind: ClusterRoleBinding
metadata: {name: readers}
roleRef: {kind: ClusterRole, name: reader}
subjects: [{kind: ServiceAccount, name: a, namespace: a}]
---
apiVersion: autoscaling/v2
kind: HorizontalPodAutoscaler
metadata: {name: web}
spec:
  scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}
  maxReplicas: 3
  metrics:
    - {type: ContainerResource, containerResource: {name: cpu, container: a, target: {type: Utilization, averageUtilization: 50}}}
    - {type: Pods, pods: {metric: {name: m}, target: {type: AverageValue, averageValue: 1}}}
    - {type: Object, object: {describedObject: {kind: Service, name: s}, metric: {name: m}, target: {type: Value, value: 1}}}
    - {type: External, external: {metric: {name: m}, target: {type: Value, value: 1}}}
  behavior: {scaleDown: {stabilizationWindowSeconds: 60, policies: [{type: Pods, value: 1, periodSeconds: 60}]}}
---
apiVersion: autoscaling/v1
kind: HorizontalPodAutoscaler
metadata: {name: old}
spec: {scaleTargetRef: {apiVersion: apps/v1, kind: Deployment, name: web}, maxReplicas: 3, targetCPUUtilizationPercentage: 50}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata: {name: web}
spec: {minAvailable: 50%, selector: {matchLabels: {app: web}}}
---
apiVersion: v1
kind: ResourceQuota
metadata: {name: quota}
spec:
  hard: {pods: 1, requests.cpu: 1, limits.cpu: 2}
  scopes: [NotTerminating]
  scopeSelector: {matchExpressions: [{scopeName: PriorityClass, operator: In, values: [high]}]}
---
apiVersion: v1
kind: LimitRange
metadata: {name: limits}
spec:
  limits:
    - {type: Container, min: {cpu: 100m}, max: {cpu: 2}, default: {cpu: 1}, maxLimitRequestRatio: {cpu: 4}}
    - {type: PersistentVolumeClaim, max: {storage: 1Gi}}
---
apiVersion: v1
kind: Namespace
metadata: {name: shop}
spec: {finalizers: [kubernetes]}
---
apiVersion: v1
kind: ServiceAccount
metadata: {name: web}
---
apiVersion: v1
kind: Node
metadata: {name: node}
spec: {podCIDR: 10.2.0.0/24, taints: [{key: a, value: b, effect: NoSchedule}]}
---
apiVersion: scheduling.k8s.io/v1
kind: PriorityClass
metadata: {name: high}
value: 1000
---
apiVersion: node.k8s.io/v1
kind: RuntimeClass
metadata: {name: kata}
handler: kata
overhead: {podFixed: {cpu: 100m}}
scheduling: {nodeSelector: {a: b}, tolerations: [{key: a, operator: Exists}]}
---
apiVersion: coordination.k8s.io/v1
kind: Lease
metadata: {name: leader}
spec: {leaseDurationSeconds: 15, leaseTransitions: 1, renewTime: "2024-01-01T00:00:00.000000Z"}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingWebhookConfiguration
metadata: {name: check}
webhooks:
  - name: check.example.com
    sideEffects: None
    admissionReviewVersions: [v1]
    clientConfig: {service: {name: s, namespace: a, path: /check}}
    rules: [{apiGroups: [example.com], apiVersions: [v1], operations: [CREATE], resources: [widgets, widgets/status]}]
    matchConditions: [{name: user, expression: "request.userInfo.username != 'a'"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: MutatingWebhookConfiguration
metadata: {name: change}
webhooks:
  - {name: change.example.com, sideEffects: None, admissionReviewVersions: [v1], clientConfig: {url: "https://hook.invalid/a"}}
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicy
metadata: {name: replicas}
spec:
  paramKind: {apiVersion: v1, kind: ConfigMap}
  matchConstraints:
    resourceRules: [{apiGroups: [apps], apiVersions: [v1], operations: [CREATE], resources: [deployments], resourceNames: [a]}]
  matchConditions: [{name: allowed, expression: "!authorizer.requestResource.check('get').allowed()"}]
  variables: [{name: most, expression: "int(params.data.most)"}]
  validations:
    - {expression: "object.spec.replicas <= variables.most", messageExpression: "'in ' + namespaceObject.metadata.name", reason: Invalid}
    - {expression: "oldObject == null", message: only once}
  auditAnnotations: [{key: count, valueExpression: "string(object.spec.replicas)"}]
---
apiVersion: admissionregistration.k8s.io/v1
kind: ValidatingAdmissionPolicyBinding
metadata: {name: replicas}
spec:
  policyName: replicas
  validationActions: [Deny, Audit]
  paramRef: {name: p, parameterNotFoundAction: Deny}
  matchResources: {namespaceSelector: {matchLabels: {a: b}}, objectSelector: {matchLabels: {a: b}}}
---
apiVersion: apiregistration.k8s.io/v1
kind: APIService
metadata: {name: v1.metrics.example.com}
spec: {group: metrics.example.com, version: v1, groupPriorityMinimum: 100, versionPriority: 100, service: {name: s, namespace: a}}
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: FlowSchema
metadata: {name: batch}
spec:
  priorityLevelConfiguration: {name: batch}
  distinguisherMethod: {type: ByUser}
  rules:
    - subjects: [{kind: ServiceAccount, serviceAccount: {name: a, namespace: a}}, {kind: Group, group: {name: g}}]
      resourceRules: [{verbs: [get], apiGroups: [""], resources: [pods], namespaces: [a]}]
      nonResourceRules: [{verbs: ["*"], nonResourceURLs: [/healthz/*]}]
---
apiVersion: flowcontrol.apiserver.k8s.io/v1
kind: PriorityLevelConfiguration
metadata: {name: batch}
spec: {type: Limited, limited: {lendablePercent: 10, limitResponse: {type: Queue, queuing: {queues: 16, handSize: 4}}}}
---
apiVersion: certificates.k8s.io/v1
kind: CertificateSigningRequest
metadata: {name: user}
spec:
  signerName: example.com/signer
  usages: [client auth]
  expirationSeconds: 3600
  request: LS0tLS1CRUdJTiBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0KTUlHT01FSUNBUUF3RHpFTk1Bc0dBMVVFQXd3RWRYTmxjakFxTUFVR0F5dGxjQU1oQUphN3lZT1oyRmMyTlFicApEbkpMbmZBdlFISGQxNlp6VWtmOVc0YXA5bkZlb0FBd0JRWURLMlZ3QTBFQUliZjlMRkhXbHIrQ0pia3U4alpCCkFxN2lvU0l4U09ibjU0dEZyRjlEOFZwYWY1Y2gxRnR6TkNuemRVYWVTeVpVRGlSUmNia01sUFFIU0ZoNU82ZTkKRFE9PQotLS0tLUVORCBDRVJUSUZJQ0FURSBSRVFVRVNULS0tLS0K
