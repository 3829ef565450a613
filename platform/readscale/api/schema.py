"""The API's description of itself."""

from functools import cache
from typing import Any

from drf_spectacular.generators import SchemaGenerator
from drf_spectacular.utils import extend_schema
from drf_spectacular.views import SpectacularAPIView
from rest_framework.request import Request
from rest_framework.response import Response

_ERROR = {
    "type": "object",
    "properties": {"detail": {"description": "What is wrong, and what to do about it.", "type": "string"}},
    "required": ["detail"],
}
_BODY = {"application/json": {"schema": {"$ref": "#/components/schemas/Error"}}}
_WAIT = {"Retry-After": {"description": "Seconds to wait.", "schema": {"type": "integer"}}}


def add_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    """Every route refuses in the same way."""
    result["components"]["schemas"]["Error"] = _ERROR
    for operations in result["paths"].values():
        for operation in operations.values():
            operation["responses"] |= {
                "429": {"description": "Over a limit.", "headers": _WAIT, "content": _BODY},
                "4XX": {"description": "Refused.", "content": _BODY},
            }
    return result


class SchemaView(SpectacularAPIView):
    """It needs no token and is slow to work out, so that is done once."""

    @extend_schema(exclude=True)
    def get(self, request: Request) -> Response:
        return Response(_schema())


@cache
def _schema() -> dict[str, Any]:
    return SchemaGenerator().get_schema(public=True)
