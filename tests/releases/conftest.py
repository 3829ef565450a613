from tests.operations.conftest import own_storage  # noqa: F401
