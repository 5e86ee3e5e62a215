"""Models behind an HTTP API."""

import json
import os

import aiohttp

from keju.core.errors import InputError, ModelError
from keju.core.exchange import Reply, Request, Stop
from keju.core.options import ModelOptions
from keju.core.text import encodable
from keju.models.hosted.protocols import OpenAI
from keju.models.model import Model, ModelCard

_STOPS = {"length": Stop.LENGTH, "content_filter": Stop.FILTERED, None: Stop.FAILED}


class HostedModel:
    def __init__(self, card: ModelCard) -> None:
        self.card = card
        self.notes: list[str] = []
        self._session: aiohttp.ClientSession | None = None

    async def generate(self, request: Request) -> Reply:
        if self._session is None:
            self._session = aiohttp.ClientSession(
                connector=aiohttp.TCPConnector(limit=0),
                headers=OpenAI.headers(os.environ.get("OPENAI_API_KEY")),
            )
        body = {**self.card.sampling, **OpenAI.conversation(request.messages)}
        said = OpenAI()
        try:
            async with self._session.post(self.card.identity["endpoint"], json=body) as response:
                if response.status in (401, 402, 403, 404):
                    raise ModelError(f"{self.card.name} answered HTTP {response.status}.")
                if response.status != 200:
                    return Reply("", Stop.FAILED, detail=f"HTTP {response.status}")
                for line in (await response.read()).splitlines():
                    if line.startswith(b"data:") and b"{" in line:
                        said.add(json.loads(line[5:]))
        except aiohttp.ClientConnectorError as error:
            raise ModelError(f"Cannot reach {self.card.name}: {error}") from None
        return Reply(
            encodable("".join(said.text)),
            _STOPS.get(said.finish, Stop.COMPLETE),
            encodable("".join(said.reasoning)),
            input_tokens=said.input_tokens,
            output_tokens=said.output_tokens,
        )

    async def close(self) -> None:
        if self._session is not None:
            await self._session.close()
            self._session = None


def open_hosted(provider: str, name: str, options: ModelOptions) -> Model:
    if not options.base_url:
        raise InputError("Give the server's address with --base-url.")
    sampling = {"model": name, "temperature": options.temperature or 0, **OpenAI.streaming}
    if options.max_tokens:
        sampling["max_tokens"] = options.max_tokens
    endpoint = options.base_url.rstrip("/") + OpenAI.path
    identity = {"endpoint": endpoint, "model": name, "protocol": OpenAI.protocol}
    return HostedModel(
        ModelCard(f"{provider}/{name}", identity, sampling, options.concurrency or 16)
    )
