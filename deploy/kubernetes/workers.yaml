apiVersion: apps/v1
kind: Deployment
metadata:
  name: rtworker
spec:
  # No `replicas`: applying the manifests again keeps whatever `kubectl scale` or an autoscaler chose.
  selector:
    matchLabels:
      app.kubernetes.io/name: rtworker
  template:
    metadata:
      labels:
        app.kubernetes.io/name: rtworker
    spec:
      terminationGracePeriodSeconds: 10
      containers:
        - name: rtfarm
          command: [rtworker]
          args:
            - --master=rtmaster:7400
            - --cache=/var/cache/rtfarm
            - --cache-size=8G
            - --share-port=7401
            - --log-format=json
          ports:
            - name: share # for other workers alone
              containerPort: 7401
          resources:
            # The limits set the number of threads, and the most memory that a scene may take.
            requests: {cpu: "4", memory: 2Gi}
            limits: {cpu: "4", memory: 8Gi}
          volumeMounts:
            - name: cache
              mountPath: /var/cache/rtfarm
      volumes:
        - name: cache
          emptyDir: {sizeLimit: 16Gi}
