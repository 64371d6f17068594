apiVersion: v1
kind: Namespace
metadata:
  name: rtfarm
  labels:
    pod-security.kubernetes.io/enforce: restricted
