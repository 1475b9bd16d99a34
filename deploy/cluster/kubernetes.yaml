# Three daemons behind two HAProxies, at the service aabbd. Apply it through kustomization.yaml.
# PostgreSQL and the secrets aabbd and aabbd-tls are yours to provide; see docs/scaling.md.

# A StatefulSet for its lasting names, by which a set keeps its daemon. It needs no volume.
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: aabbd
spec:
  serviceName: aabbd-daemons
  # Each has its lines in haproxy.cfg and a variable below.
  replicas: 3
  podManagementPolicy: Parallel
  selector:
    matchLabels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: daemon}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: daemon}
    spec:
      automountServiceAccountToken: false
      # The service would put variables named AABBD_... among the daemon's settings.
      enableServiceLinks: false
      # For --drain-timeout, and then for handing over the sets that are not durable. No pause is
      # needed first, since the daemon serves until the proxies know that it is stopping.
      terminationGracePeriodSeconds: 45
      securityContext:
        runAsNonRoot: true
        runAsUser: 7411
        runAsGroup: 7411
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: daemon}
      containers:
        - name: aabbd
          image: aabbd
          ports:
            - {name: http, containerPort: 7411}
          env:
            - name: AABBD_POSTGRES
              valueFrom:
                secretKeyRef: {name: aabbd, key: postgres}
            - name: AABBD_TOKEN
              valueFrom:
                secretKeyRef: {name: aabbd, key: token}
            - name: AABBD_READ_TOKEN
              valueFrom:
                secretKeyRef: {name: aabbd, key: read-token, optional: true}
            # Without a limit on CPU, the default would be all of the node's.
            - {name: AABBD_THREADS, value: "2"}
          resources:
            requests: {cpu: "1", memory: 1Gi}
            # --max-memory follows this.
            limits: {memory: 1Gi}
          # None of these asks the database, so an outage restarts no daemon and stops no read.
          startupProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 2
            failureThreshold: 60
          readinessProbe:
            httpGet: {path: /readyz, port: http}
            # So that the proxies have found a new daemon in DNS before an update or an eviction
            # stops the next one. The daemon serves meanwhile.
            initialDelaySeconds: 40
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            httpGet: {path: /healthz, port: http}
            periodSeconds: 10
            timeoutSeconds: 5
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
---
apiVersion: v1
kind: Service
metadata:
  name: aabbd-daemons
spec:
  clusterIP: None
  # The proxies check readiness themselves, sooner than DNS would tell them.
  publishNotReadyAddresses: true
  selector: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: daemon}
  ports:
    - {name: http, port: 7411, targetPort: http}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aabbd-daemons
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: daemon}
---
apiVersion: apps/v1
kind: Deployment
metadata:
  name: aabbd-proxy
spec:
  replicas: 2
  selector:
    matchLabels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: proxy}
  template:
    metadata:
      labels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: proxy}
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      # Longer than the pause below and the hard-stop-after of haproxy.cfg.
      terminationGracePeriodSeconds: 30
      securityContext:
        runAsNonRoot: true
        runAsUser: 99
        runAsGroup: 99
        fsGroup: 99
        seccompProfile: {type: RuntimeDefault}
      topologySpreadConstraints:
        - topologyKey: kubernetes.io/hostname
          maxSkew: 1
          whenUnsatisfiable: ScheduleAnyway
          labelSelector:
            matchLabels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: proxy}
      containers:
        - name: haproxy
          image: haproxy:2.6
          ports:
            - {name: https, containerPort: 7443}
          env:
            - {name: PROXY_CERTIFICATE, value: /etc/aabbd-tls/proxy.pem}
            - name: NAMESPACE
              valueFrom:
                fieldRef: {fieldPath: metadata.namespace}
            # In full, since HAProxy tries no search domains.
            - {name: DOMAIN, value: "aabbd-daemons.$(NAMESPACE).svc.cluster.local"}
            - {name: PROXY_DAEMON_1, value: "aabbd-0.$(DOMAIN):7411"}
            - {name: PROXY_DAEMON_2, value: "aabbd-1.$(DOMAIN):7411"}
            - {name: PROXY_DAEMON_3, value: "aabbd-2.$(DOMAIN):7411"}
          volumeMounts:
            - {name: configuration, mountPath: /usr/local/etc/haproxy, readOnly: true}
            - {name: certificate, mountPath: /etc/aabbd-tls, readOnly: true}
          resources:
            requests: {cpu: 500m, memory: 256Mi}
            limits: {memory: 1Gi}
          # A daemon answers this, so a new proxy takes no clients until it has found one.
          readinessProbe:
            httpGet: {path: /healthz, port: https, scheme: HTTPS}
            periodSeconds: 5
            timeoutSeconds: 3
          livenessProbe:
            tcpSocket: {port: https}
            periodSeconds: 10
          lifecycle:
            # Until every node has stopped sending it connections.
            preStop:
              exec: {command: [sleep, "5"]}
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities: {drop: [ALL]}
      volumes:
        - name: configuration
          configMap: {name: aabbd-proxy}
        - name: certificate
          secret:
            secretName: aabbd-tls
            defaultMode: 0440
            # HAProxy looks for a certificate's key under its name and .key.
            items:
              - {key: tls.crt, path: proxy.pem}
              - {key: tls.key, path: proxy.pem.key}
---
apiVersion: v1
kind: Service
metadata:
  name: aabbd
spec:
  selector: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: proxy}
  ports:
    - {name: https, port: 443, targetPort: https}
---
apiVersion: policy/v1
kind: PodDisruptionBudget
metadata:
  name: aabbd-proxy
spec:
  maxUnavailable: 1
  selector:
    matchLabels: {app.kubernetes.io/name: aabbd, app.kubernetes.io/component: proxy}
