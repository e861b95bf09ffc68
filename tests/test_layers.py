"""Imports point one way."""

import re

from support import ROOT

PACKAGE = ROOT / "src" / "mlgrader"
LAYERS = """
    errors language system nbgrader_setup selfcheck wire student course repair intake sandbox results checks scoring
    gradebook term feedback build audit export report learner grading cluster stock workflows cli __main__ __init__
""".split()  # noqa: SIM905


def imports(layer):
    files = [*(PACKAGE / layer).rglob("*.py"), *PACKAGE.glob(f"{layer}.py")]
    pattern = re.compile(r"^\s*from mlgrader(?:\.| import )(\w+)", re.MULTILINE)
    return {name for path in files for name in pattern.findall(path.read_text())} - {layer}


def test_each_layer_imports_only_those_before_it():
    assert {path.relative_to(PACKAGE).parts[0].removesuffix(".py") for path in PACKAGE.rglob("*.py")} <= set(LAYERS)
    upward = {layer: imports(layer) - set(LAYERS[:place]) for place, layer in enumerate(LAYERS)}
    assert not {layer: names for layer, names in upward.items() if names}


def test_a_students_process_knows_only_the_pipe():
    assert imports("student") == {"wire"}
    assert imports("wire") == set()
