# What the master's pod and the workers' pods share: the image, the key and the lack of privileges.
apiVersion: apps/v1
kind: Deployment
metadata:
  name: every-workload
spec:
  template:
    spec:
      automountServiceAccountToken: false
      enableServiceLinks: false
      nodeSelector:
        kubernetes.io/arch: amd64
        kubernetes.io/os: linux
      securityContext:
        runAsNonRoot: true
        runAsUser: 10001
        runAsGroup: 10001
        fsGroup: 10001
        seccompProfile:
          type: RuntimeDefault
      containers:
        - name: rtfarm
          image: rtfarm
          env:
            - name: RTFARM_KEY_FILE
              value: /etc/rtfarm/key
          securityContext:
            allowPrivilegeEscalation: false
            readOnlyRootFilesystem: true
            capabilities:
              drop: [ALL]
          volumeMounts:
            - name: key
              mountPath: /etc/rtfarm
              readOnly: true
      volumes:
        - name: key
          secret:
            secretName: rtfarm-key
            defaultMode: 0440
