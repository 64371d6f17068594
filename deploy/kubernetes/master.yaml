apiVersion: v1
kind: Service
metadata:
  name: rtmaster
spec:
  selector:
    app.kubernetes.io/name: rtmaster
  ports:
    - name: farm
      port: 7400
      targetPort: farm
    - name: status
      port: 7480
      targetPort: status
---
apiVersion: apps/v1
kind: StatefulSet
metadata:
  name: rtmaster
spec:
  serviceName: rtmaster
  replicas: 1 # A farm has one master.
  selector:
    matchLabels:
      app.kubernetes.io/name: rtmaster
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rtmaster
    spec:
      containers:
        - name: rtfarm
          command: [rtmaster]
          args:
            - --listen=0.0.0.0:7400
            - --status=0.0.0.0:7480
            - --state=/var/lib/rtfarm/state
            - --key-file=/etc/rtfarm/key
            - --log-format=json
          ports:
            - name: farm
              containerPort: 7400
            - name: status
              containerPort: 7480
          startupProbe:
            httpGet: {path: /healthz, port: status}
            periodSeconds: 2
            failureThreshold: 150
          readinessProbe:
            httpGet: {path: /healthz, port: status}
            timeoutSeconds: 5
          livenessProbe:
            httpGet: {path: /healthz, port: status}
            timeoutSeconds: 5
            failureThreshold: 6
          resources:
            requests: {cpu: 500m, memory: 1Gi}
            limits: {memory: 4Gi}
          volumeMounts:
            - name: state
              mountPath: /var/lib/rtfarm
  volumeClaimTemplates:
    - metadata:
        name: state
      spec:
        accessModes: [ReadWriteOnce]
        resources:
          requests: {storage: 50Gi}
