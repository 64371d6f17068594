"""deploy/kubernetes, against a real control plane. No container runs: the test starts the pods' commands itself."""

import json
import re
import shlex
import shutil
import subprocess
from pathlib import Path

import pytest
import yaml

from main_job import SMALL
from support.programs import ROOT, run
from support.waiting import wait_until

MANIFESTS = ROOT / "deploy/kubernetes"
TOOLS = ("etcd", "kube-apiserver", "kube-controller-manager", "kubectl")
needs_tools = pytest.mark.skipif(not all(map(shutil.which, TOOLS)),
                                 reason=f"needs {', '.join(TOOLS)}, which `tests/run slow` fetches with micromamba")


def test_the_image_tag_is_the_version_and_the_user_is_the_images():
    kustomization = yaml.safe_load((MANIFESTS / "kustomization.yaml").read_text())
    assert kustomization["images"][0]["newTag"] == run("rtctl", "--version").stdout.split()[1]
    context = yaml.safe_load((MANIFESTS / "pod.yaml").read_text())["spec"]["template"]["spec"]["securityContext"]
    user = re.search(r"^USER (.*)", (ROOT / "deploy/Dockerfile").read_text(), re.MULTILINE)[1]
    assert user == f"{context['runAsUser']}:{context['runAsGroup']}" and context["runAsUser"] != 0


@pytest.mark.slow
@needs_tools
def test_a_restricted_cluster_makes_the_pods_and_scales_the_workers(new_machine):
    machine = new_machine("control")
    for tool in TOOLS:
        shutil.copy(shutil.which(tool), machine.path("/usr/local/bin"))
    machine.give(MANIFESTS, Path(__file__).with_name("start_kubernetes.sh"))
    machine.run("bash start_kubernetes.sh", timeout_s=240)

    def items(kind):
        return json.loads(machine.run(f"kubectl -n rtfarm get {kind} -o json").stdout)["items"]

    assert machine.run("kubectl apply --validate=strict -k kubernetes").stderr == ""
    machine.run("kubectl -n rtfarm scale deployment rtworker --replicas=3; kubectl apply -k kubernetes")
    wait_until(lambda: len(items("pods")) == 4, "one master and three workers")
    assert [claim["metadata"]["name"] for claim in items("pvc")] == ["state-rtmaster-0"]
    service, = items("services")
    served = [pod for pod in items("pods") if service["spec"]["selector"].items() <= pod["metadata"]["labels"].items()]
    assert [pod["metadata"]["name"] for pod in served] == ["rtmaster-0"]


@pytest.mark.slow
@needs_tools
def test_the_pods_commands_make_a_farm_and_answer_the_probes(new_machine, deb):
    built = subprocess.run(["kubectl", "kustomize", MANIFESTS], capture_output=True, check=True).stdout
    pods = {item["kind"]: item["spec"]["template"]["spec"] for item in yaml.safe_load_all(built)
            if "template" in item.get("spec", {})}
    machine = new_machine("node")
    machine.add_host("127.0.0.2", "rtmaster")
    machine.give(deb)
    machine.root("""dpkg --no-triggers --install /home/ada/rtfarm_*.deb
                    mkdir /etc/rtfarm; rtctl keygen /etc/rtfarm/key; chgrp 10001 /etc/rtfarm/key
                    chmod 440 /etc/rtfarm/key; chmod 755 /tmp""")
    for pod in pods.values():
        start_container(machine, pod)

    master, = pods["StatefulSet"]["containers"]
    ports = {port["name"]: port["containerPort"] for port in master["ports"]}
    for probe in (master[kind]["httpGet"] for kind in ("startupProbe", "readinessProbe", "livenessProbe")):
        url = f"http://127.0.0.2:{ports[probe['port']]}{probe['path']}"
        machine.wait_for(f"python3 -c 'import urllib.request; urllib.request.urlopen(\"{url}\")'")
    machine.root("rtctl --master rtmaster --key-file /etc/rtfarm/key submit --wait -o /home/out "
                 f"/usr/share/rtfarm/scenes/quickstart.json {' '.join(SMALL)}")
    assert machine.path("/home/out/quickstart.png").exists()


def start_container(machine, pod):
    """As the pod's user, who can write to its volumes alone."""
    container, = pod["containers"]
    user = pod["securityContext"]["runAsUser"]
    for mount in container["volumeMounts"]:
        if not mount.get("readOnly"):
            machine.root(f"install -d -g {pod['securityContext']['fsGroup']} -m 2775 {mount['mountPath']}")
    variables = [f"{each['name']}={each['value']}" for each in container["env"]]
    command = shlex.join(["env", "-i", "PATH=/usr/bin", *variables, *container["command"], *container["args"]])
    machine.root(f"cd /; setpriv --reuid {user} --regid {user} --clear-groups {command} >>/home/pods.log 2>&1 &")
