"""The Deployment of each variant, without kustomize. checks/ holds it against the real one's."""

from pathlib import Path

import yaml

K8S = Path(__file__).parents[2] / "k8s"
VARIANTS = {path.name: path for path in [K8S / "base", *sorted((K8S / "overlays").iterdir())]}


def read(path):
    return yaml.safe_load(path.read_text(encoding="utf-8"))


def deployment(variant):
    merged = read(K8S / "base/deployment.yaml")
    for component in read(VARIANTS[variant] / "kustomization.yaml").get("components", []):
        merged = _merge(merged, read(VARIANTS[variant] / component / "deployment.yaml"))
    return merged


def _merge(old, patch):
    """As much of a strategic merge as our patches use: each list that they extend has names."""
    if isinstance(old, dict):
        return old | {key: _merge(old.get(key), value) for key, value in patch.items()}
    if isinstance(old, list):
        rest = {entry["name"]: entry for entry in old}
        return [_merge(rest.pop(entry["name"], None), entry) for entry in patch] + [*rest.values()]
    return patch
