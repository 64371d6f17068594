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
            # Under the pod's limit, so that a huge scene fails its job and leaves the pod alive.
            - --max-memory=7G
            - --log-format=json
          resources:
            # The CPU limit sets the number of threads.
            requests: {cpu: "4", memory: 2Gi}
            limits: {cpu: "4", memory: 8Gi}
          volumeMounts:
            - name: cache
              mountPath: /var/cache/rtfarm
      volumes:
        - name: cache
          emptyDir: {sizeLimit: 16Gi}
