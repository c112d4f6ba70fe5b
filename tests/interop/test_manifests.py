"""What a schema can't see in the deployment files."""

import re
import subprocess
import urllib.request

import pytest
import yaml
from conftest import DEPLOY, KNIGHT, ROOT


def documents(name):
    return list(yaml.safe_load_all((DEPLOY / name).read_text()))


POD = documents("kubernetes.yaml")[0]["spec"]["template"]
[CONTAINER] = POD["spec"]["containers"]
FLAGS = dict(flag.split("=") for flag in CONTAINER["args"][1:])


def in_container(limit, folder):
    """The start of a command that sees a cgroup with this limit, in either version."""
    script = f"""
        for mount in $(findmnt --noheadings --list --output TARGET --types cgroup,cgroup2); do
            mount --bind {folder} $mount
        done
        exec "$@"
    """
    for name in ("memory.max", "memory.limit_in_bytes"):
        (folder / name).write_text(f"{limit}\n")
    return "unshare", "--mount", "sh", "-ec", script, "sh"


POD_LIMIT = int(CONTAINER["resources"]["limits"]["memory"].removesuffix("Gi")) << 30


@pytest.mark.parametrize(
    ("limit", "flags", "cache", "work"),
    [
        (POD_LIMIT, [], "512.0 MiB", "1.0 GiB"),
        ("max", [], "512.0 MiB", "1.0 GiB"),
        (512 << 20, [], "106.7 MiB", "213.3 MiB"),
        (512 << 20, ["--cache-size=20MiB"], "20.0 MiB", "300.0 MiB"),
    ],
)
def test_the_sizes_follow_the_containers_limit(spawn, tmp_path, limit, flags, cache, work):
    command = *in_container(limit, tmp_path), KNIGHT, "serve", "--listen=127.0.0.1:0", *flags
    line = spawn(*command, stderr=subprocess.PIPE).stderr.readline()
    assert f"cache_size={cache} work_memory={work}" in line


def test_the_sidecar_outlasts_the_server_and_the_pod_outlasts_both():
    def seconds(text):
        return int(text.removesuffix("s"))

    server = seconds(FLAGS["--shutdown-delay"]) + seconds(FLAGS["--drain-timeout"])
    proxy = yaml.safe_load(POD["metadata"]["annotations"]["proxy.istio.io/config"])
    sidecar = seconds(proxy["terminationDrainDuration"])
    assert server < sidecar < POD["spec"]["terminationGracePeriodSeconds"]


def test_the_server_starts_with_the_manifests_flags_and_passes_its_probes(spawn):
    ports = {port["name"]: port["containerPort"] for port in CONTAINER["ports"]}
    assert FLAGS["--admin-listen"] == f"0.0.0.0:{ports['admin']}"
    assert POD["metadata"]["annotations"]["prometheus.io/port"] == str(ports["admin"])
    flags = FLAGS | {"--listen": "127.0.0.1:0", "--admin-listen": "127.0.0.1:0"}
    process = spawn(KNIGHT, "serve", *map("=".join, flags.items()), stderr=subprocess.PIPE)
    admin = re.search(r"admin=(\S+)", process.stderr.readline()).group(1)
    for probe in (CONTAINER[name]["httpGet"] for name in ("readinessProbe", "livenessProbe")):
        assert probe["port"] == "admin"
        assert urllib.request.urlopen(f"http://{admin}{probe['path']}", timeout=20).status == 200
    process.terminate()
    assert process.wait(timeout=20) == 0


def test_the_files_that_the_image_copies_make_a_whole_package(tmp_path):
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    for words in (
        line.split() for line in lines if line.startswith("COPY") and "--from" not in line
    ):
        subprocess.run(["cp", "-r", *words[1:-1], tmp_path / words[-1]], cwd=ROOT, check=True)
    subprocess.run(["cargo", "tree", "--locked", "--quiet", "--depth=0"], cwd=tmp_path, check=True)


def test_istio_is_told_what_envoy_is_tested_with():
    rule, service = (document["spec"] for document in documents("istio.yaml"))
    envoy = documents("envoy.yaml")[0]["static_resources"]
    manager = envoy["listeners"][0]["filter_chains"][0]["filters"][0]["typed_config"]
    metrics, rest = manager["route_config"]["virtual_hosts"][0]["routes"]
    assert service["http"][0] == {
        "match": [{"uri": {"exact": metrics["match"]["path"]}}],
        "directResponse": metrics["direct_response"],
    }
    route, balancer = rest["route"], rule["trafficPolicy"]["loadBalancer"]
    header = balancer["consistentHash"]["httpHeaderName"]
    assert route["hash_policy"] == [{"header": {"header_name": header}}]
    assert balancer["localityLbSetting"] == {"enabled": False}
    retries = route["retry_policy"]
    [predicate] = retries["retry_host_predicate"]
    assert service["http"][1]["retries"] == {
        "attempts": retries["num_retries"],
        "retryOn": retries["retry_on"],
        "retryIgnorePreviousHosts": predicate["name"].endswith("previous_hosts"),
    }
    outliers = envoy["clusters"][0]["outlier_detection"]
    assert rule["trafficPolicy"]["outlierDetection"] == {
        "splitExternalLocalOriginErrors": outliers["split_external_local_origin_errors"],
        "consecutiveLocalOriginFailures": outliers["consecutive_local_origin_failure"],
        "consecutive5xxErrors": outliers["enforcing_consecutive_5xx"],
        "interval": outliers["interval"],
        "baseEjectionTime": outliers["base_ejection_time"],
        "maxEjectionPercent": outliers["max_ejection_percent"],
    }
