#!/bin/bash
# Starts a Kubernetes control plane on a Machine (machine.py). It has no node, so pods are made but never run.
set -euo pipefail

mkdir cluster && cd cluster
token=$(openssl rand -hex 16)
echo "$token,admin,1,system:masters" >tokens.csv
openssl genrsa -out accounts.key 2048
etcd --data-dir etcd >etcd.log 2>&1 &
kube-apiserver --etcd-servers=http://127.0.0.1:2379 --bind-address=127.0.0.1 --advertise-address=127.0.0.1 \
    --endpoint-reconciler-type=none --cert-dir=certs --token-auth-file=tokens.csv --service-account-issuer=test \
    --service-account-key-file=accounts.key --service-account-signing-key-file=accounts.key >apiserver.log 2>&1 &
until [[ -s certs/apiserver.crt ]]; do
    kill -0 $!
    sleep 0.1
done
kubectl config set-cluster test --server=https://127.0.0.1:6443 --certificate-authority=certs/apiserver.crt
kubectl config set-credentials admin --token="$token"
kubectl config set-context test --cluster=test --user=admin
kubectl config use-context test
until kubectl get namespace default >/dev/null 2>&1; do
    kill -0 $!
    sleep 0.5
done
kube-controller-manager --kubeconfig="$HOME/.kube/config" --leader-elect=false --secure-port=0 \
    --controllers=deployment,replicaset,statefulset,serviceaccount >controllers.log 2>&1 &
