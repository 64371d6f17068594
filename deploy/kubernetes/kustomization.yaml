# The pods wait for the Secret, which is kept out of the manifests:
#   kubectl -n rtfarm create secret generic rtfarm-key --from-file=key=farm.key
apiVersion: kustomize.config.k8s.io/v1beta1
kind: Kustomization
namespace: rtfarm
resources:
  - namespace.yaml
  - master.yaml
  - workers.yaml
labels:
  - pairs:
      app.kubernetes.io/part-of: rtfarm
    includeTemplates: true
images:
  - name: rtfarm
    newTag: 2.0.0
patches:
  - path: pod.yaml
    target:
      kind: StatefulSet|Deployment
