"""Kubernetes settings, against what kfp-kubernetes writes for the same pipelines.

kubernetes_pipelines.cc has the C++ twin of each pipeline here. Tasks are paired by display name.
"""

import re
from pathlib import Path

import pytest
import yaml
from kfp import dsl, kubernetes

OUTPUTS = 'printf a >"$0"; echo {} >"$1"'


@dsl.container_component
def step(text: dsl.OutputPath(str), data: dsl.OutputPath(dict)):
    return dsl.ContainerSpec(image="busybox", command=["sh", "-c", OUTPUTS, text, data])


def add(name):
    return step().set_display_name(name)


def use_name(prefix, name):
    task = add(f"{prefix} secret env")
    kubernetes.use_secret_as_env(task, name, {"user": "USER", "password": "PASSWORD"})
    kubernetes.use_secret_as_env(task, name, {"token": "TOKEN"}, optional=True)
    kubernetes.use_secret_as_volume(add(f"{prefix} secret volume"), name, "/secret")
    kubernetes.use_config_map_as_env(add(f"{prefix} map env"), name, {"mode": "MODE"})
    kubernetes.use_config_map_as_volume(add(f"{prefix} map volume"), name, "/map", optional=True)
    task = kubernetes.mount_pvc(add(f"{prefix} claim"), name, "/all")
    kubernetes.mount_pvc(task, name, "/part", sub_path="a/b")
    kubernetes.set_image_pull_secrets(add(f"{prefix} pull"), [name, "other"])


def use_data(prefix, data):
    kubernetes.add_node_selector_json(add(f"{prefix} selector"), data)
    kubernetes.add_node_affinity_json(add(f"{prefix} affinity"), data)
    kubernetes.add_toleration_json(add(f"{prefix} toleration"), data)
    kubernetes.add_resource_claim_json(add(f"{prefix} device"), data)


def environment():
    use_name("constant", "fixed")
    task = kubernetes.use_field_path_as_env(add("field"), "POD", "metadata.name")
    kubernetes.use_field_path_as_env(task, "TEAM", "metadata.labels['team']")


def volumes():
    task = kubernetes.empty_dir_mount(add("empty"), "scratch", "/scratch")
    kubernetes.empty_dir_mount(task, "shm", "/dev/shm", "Memory", "1Gi")
    task = kubernetes.add_ephemeral_volume(add("ephemeral"), "a", "/a", ["ReadWriteOnce"], "5Gi")
    kubernetes.add_ephemeral_volume(task, "b", "/b", ["ReadWriteOnce"], "1G", "")
    modes = ["ReadWriteMany", "ReadOnlyMany"]
    kubernetes.add_ephemeral_volume(
        task, "c", "/c", modes, "1Ti", "fast", labels={"team": "a"}, annotations={"note": "b"}
    )


def claims(size: str):
    claim = kubernetes.CreatePVC(size=size, access_modes=["ReadWriteOnce"], pvc_name_suffix="-data")
    name = claim.set_display_name("create").outputs["name"]
    use = kubernetes.mount_pvc(add("use"), name, "/data")
    kubernetes.DeletePVC(pvc_name=name).set_display_name("delete").after(use)
    kubernetes.CreatePVC(
        size="5Gi",
        access_modes=["ReadWriteMany", "ReadOnlyMany"],
        pvc_name="copy",
        storage_class_name="",
        volume_name="disk",
        annotations={"note": "a"},
        data_source={"kind": "PersistentVolumeClaim", "name": "original"},
    ).set_display_name("copy")


def requirement(key, operator, *values):
    return {"key": key, "operator": operator} | ({"values": list(values)} if values else {})


def placement():
    task = add("selector")
    for key, value in [("disk", "hdd"), ("example.com/gpu", "true"), ("disk", "ssd")]:
        kubernetes.add_node_selector(task, key, value)
    kubernetes.add_node_selector_json(add("selector json"), {"disk": "ssd"})

    expressions = [
        requirement("zone", "In", "a", "b"),
        requirement("arch", "NotIn", "arm64"),
        requirement("gpu", "Exists"),
        requirement("spot", "DoesNotExist"),
        requirement("cores", "Gt", "4"),
        requirement("age", "Lt", "9"),
    ]
    task = kubernetes.add_node_affinity(add("affinity"), expressions)
    kubernetes.add_node_affinity(task, None, [requirement("metadata.name", "In", "n")], weight=50)
    term = {"matchExpressions": [requirement("gpu", "Exists")]}
    task = add("affinity json")
    for affinity in [
        {"requiredDuringSchedulingIgnoredDuringExecution": {"nodeSelectorTerms": [term]}},
        {"preferredDuringSchedulingIgnoredDuringExecution": [{"weight": 10, "preference": term}]},
    ]:
        kubernetes.add_node_affinity_json(task, affinity)

    task = kubernetes.add_toleration(add("toleration"), "gpu", "Equal", "a100", "NoSchedule")
    kubernetes.add_toleration(task, "spot", "Exists", effect="PreferNoSchedule")
    kubernetes.add_toleration(task, operator="Exists", effect="NoExecute", toleration_seconds=0)
    task = kubernetes.add_toleration_json(add("toleration json"), {"key": "a", "value": "b"})
    kubernetes.add_toleration_json(task, [{"key": "c", "operator": "Exists"}, {"key": "d"}])


def pod():
    task = kubernetes.add_pod_label(add("metadata"), "team", "a")
    kubernetes.add_pod_label(task, "empty", "")
    kubernetes.add_pod_annotation(task, "example.com/note", 'yes: {"é"}\n')
    kubernetes.set_image_pull_policy(add("always"), "Always")
    task = kubernetes.set_image_pull_policy(add("never"), "Always")
    kubernetes.set_image_pull_policy(task, "Never")
    kubernetes.set_image_pull_policy(add("missing"), "IfNotPresent")
    kubernetes.set_timeout(add("timeout"), 7200)
    kubernetes.set_security_context(add("root"), run_as_user=0, run_as_non_root=False)
    task = kubernetes.set_security_context(add("user"), run_as_user=1, run_as_non_root=True)
    kubernetes.set_security_context(task, run_as_user=1000, run_as_group=0)
    add("plain")


def devices(many: list):
    task = kubernetes.add_resource_claim(add("named"), "gpu")
    kubernetes.add_resource_claim(task, "nic")
    a, b, c = (kubernetes.ResourceClaimConfig(name) for name in "abc")
    task = kubernetes.add_resource_claim_json(add("json"), a)
    kubernetes.add_resource_claim_json(task, [b, c])
    kubernetes.add_resource_claim_json(add("list"), many)


def retries():
    for policy in ["Always", "OnFailure", "OnError", "OnTransientError"]:
        add(policy).set_retry(2, "10s", 3, "1h", policy=policy)


def init():
    task = kubernetes.empty_dir_mount(add("init"), "shared-data", "/data")
    kubernetes.add_init_container(
        task,
        name="prepare-data",
        image="busybox:1.36",
        command=["sh", "-c"],
        args=["echo ready > /data/marker"],
        env={"MARKER_TEXT": "ready"},
        volume_mounts={"shared-data": "/data"},
    )
    kubernetes.add_init_container(
        add("sidecar"),
        name="proxy",
        image="proxy",
        restart_policy="Always",
        resource_requests={"cpu": "100m"},
        resource_limits={"memory": "64Mi"},
    )


def config():
    kubernetes.set_timeout(add("timeout"), 1)


def run_time(name: str, data: dict, many: list = None):  # noqa: RUF013
    source = add("source")
    use_name("input", name)
    use_data("input", data)
    use_name("output", source.outputs["text"])
    use_data("output", source.outputs["data"])
    kubernetes.add_toleration_json(add("list"), many)


def scopes(name: str, names: list, flag: bool):
    source = add("source")
    with dsl.ParallelFor(names) as item:
        use_name("item", item)
        inside = add("inside")
        use_name("sibling", inside.outputs["text"])
        with dsl.If(flag == True):  # noqa: E712
            use_name("input", name)
            use_name("outer", source.outputs["text"])
            use_data("middle", inside.outputs["data"])


@dsl.container_component
def outer_step(text: dsl.OutputPath(str), data: dsl.OutputPath(dict)):
    return dsl.ContainerSpec(image="busybox", command=["sh", "-c", OUTPUTS, text, data])


def nested(data: dict):
    # With `step` here too, Python would give this task the settings of the first inner one.
    inner(given=outer_step().set_display_name("source").outputs["text"], rules=data)


@dsl.pipeline
def inner(given: str, rules: dict):
    use_name("inner", given)
    use_data("inner", rules)


def platform_of(documents):
    return documents[1]["platforms"]["kubernetes"]


def tasks_of(documents, dangling=()):
    """Each container task's settings, inputs and dependencies, by its display name.

    The two compilers name the inputs of groups differently, so a reference to one is followed
    to where the value comes from. That fails if a group on the way does not declare and get it,
    except for the pipeline's inputs that are named in `dangling`.
    """
    spec = documents[0]
    settings = platform_of(documents).get("deploymentSpec", {}).get("executors", {})
    found = {}

    def visit(dag, origins, waits):
        tasks = dag["dag"]["tasks"]

        def title(name):
            return tasks[name]["taskInfo"]["name"]

        def follow(value):
            if isinstance(value, list):
                return [follow(item) for item in value]
            if not isinstance(value, dict):
                return value
            value = {key: follow(field) for key, field in value.items()}
            if "producerTask" in value:
                value["producerTask"] = title(value["producerTask"])
            if (
                "componentInputParameter" in value
                and value["componentInputParameter"] not in dangling
            ):
                value |= origins[value.pop("componentInputParameter")]
            return value

        for name, task in tasks.items():
            component = spec["components"][task["componentRef"]["name"]]
            inputs = follow(task.get("inputs", {}).get("parameters", {}))
            after = waits | {title(earlier) for earlier in task.get("dependentTasks", [])}
            if loop := task.get("parameterIterator"):
                inputs[loop["itemInput"]] = {"itemOf": inputs[loop["items"]["inputParameter"]]}
            if "dag" in component:
                declared = component["inputDefinitions"]["parameters"]
                visit(component, {key: inputs[key] for key in declared}, after)
                continue
            label = component["executorLabel"]
            found[title(name)] = {
                "image": spec["deploymentSpec"]["executors"][label]["container"]["image"],
                "settings": follow(settings.get(label)),
                # Ours are there only for a cluster's cache key.
                "inputs": {k: v for k, v in inputs.items() if not k.startswith("penstock-")},
                "after": after,
            }

    root = spec["root"]
    parameters = root.get("inputDefinitions", {}).get("parameters", {})
    visit(root, {name: {"componentInputParameter": name} for name in parameters}, set())
    return found


@pytest.fixture
def ours(built, run):
    def compile_twin(name):
        result = run(built("//tests/conformance:kubernetes_pipelines"), name.replace("_", "-"))
        assert (result.returncode, result.stderr) == (0, "")
        return list(yaml.safe_load_all(result.stdout))

    return compile_twin


@pytest.fixture
def theirs(compiled):
    def compile_function(function, **options):
        return list(yaml.safe_load_all(compiled(dsl.pipeline(function, **options)).read_text()))

    return compile_function


@pytest.mark.parametrize(
    "pipeline", [environment, volumes, claims, placement, pod, devices, init, run_time, nested]
)
def test_each_task_has_the_same_settings_inputs_and_dependencies(pipeline, ours, theirs):
    expected = tasks_of(theirs(pipeline))
    assert any(task["settings"] for task in expected.values())
    assert tasks_of(ours(pipeline.__name__)) == expected


def test_settings_in_groups_are_the_same_but_for_a_reference_that_python_leaves_dangling(
    ours, theirs
):
    python = theirs(scopes)
    with pytest.raises(KeyError, match="name"):
        tasks_of(python)
    assert tasks_of(ours("scopes")) == tasks_of(python, dangling=["name"])


def test_the_workspace_is_the_same(ours, theirs):
    patch = {"accessModes": ["ReadWriteMany"], "storageClassName": "shared"}
    workspace = dsl.WorkspaceConfig("10Gi", dsl.KubernetesWorkspaceConfig(patch))
    expected = theirs(config, pipeline_config=dsl.PipelineConfig(workspace=workspace))
    assert ours("config")[1] == expected[1]


def test_each_policy_of_a_retry_is_the_same(ours, theirs):
    def policies(documents):
        tasks = documents[0]["root"]["dag"]["tasks"].values()
        return {task["taskInfo"]["name"]: task["retryPolicy"] for task in tasks}

    assert policies(ours("retries")) == policies(theirs(retries))


def test_all_that_the_package_offers_is_compared_and_in_the_docs():
    here = Path(__file__)
    manual = (here.parents[2] / "docs/reference/pipelines.md").read_text()
    assert set(kubernetes.__all__) <= set(re.findall(r"kubernetes\.(\w+)\(", here.read_text()))
    assert set(kubernetes.__all__) <= set(re.findall(r"`(\w+)`", manual))
