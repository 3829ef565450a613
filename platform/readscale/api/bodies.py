"""Reading and writing JSON bodies."""

from collections.abc import Mapping
from difflib import get_close_matches
from typing import IO, Any

from drf_spectacular.plumbing import resolve_type_hint
from rest_framework import parsers, renderers, serializers
from rest_framework.exceptions import ParseError
from rest_framework.negotiation import DefaultContentNegotiation
from rest_framework.request import Request


class JSONParser(parsers.JSONParser):
    def parse(
        self, stream: IO[Any], media_type: str | None = None, parser_context: Mapping[str, Any] | None = None
    ) -> Any:
        try:
            return super().parse(stream, media_type, parser_context)
        except RecursionError:
            raise ParseError("The JSON is nested too deeply. Send a flat object.") from None
        except ParseError as error:
            raise ParseError(f"{error.detail}. Send valid JSON in UTF-8.") from None


class JSONRenderer(renderers.JSONRenderer):
    def render(self, *args: Any, **kwargs: Any) -> bytes:
        try:
            return super().render(*args, **kwargs)
        except UnicodeEncodeError:
            # A message that quotes a lone surrogate can only be written with escapes.
            return _EscapingRenderer().render(*args, **kwargs)


class _EscapingRenderer(renderers.JSONRenderer):
    ensure_ascii = True


class FileNegotiation(DefaultContentNegotiation):
    """`format` and `Accept` are about the file. An error is JSON whatever they say."""

    def select_renderer(self, request: Request, renderers: Any, format_suffix: Any = None) -> Any:
        return renderers[0], renderers[0].media_type


class StrictSerializer(serializers.Serializer):
    """Refuses a field that it does not know, where ignoring a misspelt one would give a wrong answer."""

    def to_internal_value(self, data: Any) -> Any:
        if isinstance(data, Mapping) and (unknown := [name for name in data if name not in self.fields]):
            known = [name for name, field in self.fields.items() if not field.read_only]
            raise serializers.ValidationError(
                {name[:100]: [_unknown(name[:100], known)] for name in unknown[:10]}
            )
        return super().to_internal_value(data)


def _unknown(name: str, known: list[str]) -> str:
    guesses = get_close_matches(name.lower(), known, n=1, cutoff=0.5)
    guess = f"Did you mean {guesses[0]!r}? " if guesses else ""
    return f"There is no such field. {guess}The fields are {', '.join(known)}."


def body(serializer: type[serializers.Serializer], request: Request) -> dict[str, Any]:
    given = serializer(data=request.data)
    given.is_valid(raise_exception=True)
    return given.validated_data


def answers(shape: type, status: int = 200) -> dict[int, Any]:
    """Describe a response to the schema by the TypedDict that it is built from."""
    return {status: resolve_type_hint(shape)}
