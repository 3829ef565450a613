from tests.prompting.parts import endpoint, tiny_chat_model  # noqa: F401
