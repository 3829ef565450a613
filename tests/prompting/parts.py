"""A small language model with random weights, and a stand-in for an OpenAI-compatible server."""

import json
import threading
from contextlib import suppress
from dataclasses import replace
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest
from django.conf import settings

from scoring.catalog import open_folder
from scoring.training.options import Options
from scoring.training.train import train_model
from tests.tiny import made_up_examples

KEY = "a-made-up-key"
CHAT = (
    "{% for each in messages %}<|start|>{{ each.role }}\n{{ each.content }}<|end|>\n{% endfor %}"
    "{% if add_generation_prompt %}<|start|>assistant\n{% endif %}"
)


@pytest.fixture(scope="session")
def tiny_chat_model(tmp_path_factory):
    import torch
    from tokenizers import ByteLevelBPETokenizer
    from transformers import LlamaConfig, LlamaForCausalLM, PreTrainedTokenizerFast

    folder = tmp_path_factory.mktemp("chat")
    pieces = ByteLevelBPETokenizer()
    texts = [example.text for example in made_up_examples(50)]
    pieces.train_from_iterator(texts, special_tokens=["<|start|>", "<|end|>"], show_progress=False)
    pieces.save(file := str(folder / "tokenizer.json"))
    PreTrainedTokenizerFast(tokenizer_file=file, chat_template=CHAT).save_pretrained(folder)
    torch.manual_seed(0)
    shape = {"hidden_size": 16, "intermediate_size": 32, "num_attention_heads": 2, "num_hidden_layers": 2}
    config = LlamaConfig(
        vocab_size=pieces.get_vocab_size(), max_position_embeddings=1200, initializer_range=0.3, **shape
    )
    LlamaForCausalLM(config).save_pretrained(folder)
    return folder


def train_prompt(folder, runtime, encoder, examples=None, scale="cefr", **chosen):
    options = Options(scale=scale, encoder=str(encoder), settings={"trials": 12, **chosen})
    folder.mkdir(exist_ok=True)
    train_model("prompt", examples or made_up_examples(48), folder, options, runtime)
    return open_folder(folder, runtime, name="asked", version="1")


def true_level(text):
    """The label of a made-up example."""
    return f"Level: {min(max((len(text.split()) - 1) // 3, 1), 6)}"


class MockEndpoint(ThreadingHTTPServer):
    """`answer` takes the last message's text, and gives a reply or a status, headers and body."""

    def __init__(self):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.url = f"http://127.0.0.1:{self.server_port}/v1"
        self.runtime = replace(settings.READSCALE_RUNTIME, prompt_url=self.url, prompt_key=KEY)
        self.answer = true_level
        self.requests = []

    def train(self, folder, **chosen):
        scorer = train_prompt(folder, self.runtime, "their-model", endpoint=True, **chosen)
        self.requests.clear()
        return scorer


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        sent = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.requests.append({"path": self.path, "key": self.headers["Authorization"], **sent})
        answer = self.server.answer(sent["messages"][-1]["content"].rpartition("Text: ")[2])
        if not isinstance(answer, tuple):
            answer = 200, {}, {"choices": [{"message": {"role": "assistant", "content": answer}}]}
        status, headers, body = answer
        with suppress(ConnectionError):
            self.send_response(status)
            for header in headers.items():
                self.send_header(*header)
            self.end_headers()
            self.wfile.write(json.dumps(body).encode())

    def log_message(self, *arguments):
        pass


@pytest.fixture
def endpoint():
    with MockEndpoint() as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        yield server
        server.shutdown()
