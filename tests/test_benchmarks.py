"""CI runs no benchmark, so a change to the product could break one unseen."""

from importlib import import_module
from pathlib import Path

ROOT = Path(__file__).parent.parent


def test_every_benchmark_imports():
    files = [path.relative_to(ROOT) for path in (ROOT / "benchmarks").rglob("*.py")]

    modules = [import_module(".".join(path.with_suffix("").parts)) for path in files]

    assert sum(hasattr(module, "main") for module in modules) > 20
