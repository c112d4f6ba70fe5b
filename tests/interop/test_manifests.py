"""What a schema can't see in the deployment files."""

import subprocess

import yaml
from conftest import ROOT

DEPLOY = ROOT / "examples/deploy"


def container():
    deployment = next(yaml.safe_load_all((DEPLOY / "kubernetes.yaml").read_text()))
    return deployment["spec"]["template"]["spec"]["containers"][0]


def test_the_memory_limit_is_the_servers_bound():
    flags = dict(flag.split("=") for flag in container()["args"][1:])
    pools = sum(int(flags[flag].removesuffix("MiB")) for flag in ("--cache-size", "--work-memory"))
    assert container()["resources"]["limits"]["memory"] == f"{pools + 128}Mi"


def test_the_server_starts_with_the_manifests_flags(serve):
    process, _ = serve(*container()["args"][1:])
    process.terminate()
    assert process.wait(timeout=20) == 0


def test_the_files_that_the_image_copies_make_a_whole_package(tmp_path):
    lines = (DEPLOY / "Dockerfile").read_text().splitlines()
    for words in (
        line.split() for line in lines if line.startswith("COPY") and "--from" not in line
    ):
        subprocess.run(["cp", "-r", *words[1:-1], tmp_path / words[-1]], cwd=ROOT, check=True)
    subprocess.run(["cargo", "tree", "--locked", "--quiet", "--depth=0"], cwd=tmp_path, check=True)


def test_istio_hashes_the_header_that_haproxy_does():
    rule = yaml.safe_load((DEPLOY / "istio.yaml").read_text())["spec"]["trafficPolicy"]
    header = rule["loadBalancer"]["consistentHash"]["httpHeaderName"]
    assert f"balance hdr({header})" in (DEPLOY / "haproxy.cfg").read_text()
