"""Decoder-only models: Qwen, Llama, GPT-2 and their kind."""

import inspect
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from transformers import AutoModelForCausalLM, DynamicCache
from transformers.cache_utils import DynamicLayer, DynamicSlidingWindowLayer

from keju.models.local.engine import Answers, Engine, Prompt, summed_logprob
from keju.models.local.prefixes import NO_PAST, Past, PrefixStore, batch_cache, by_prefix
from keju.models.local.sampling import Sampler, by_row
from keju.models.local.tokens import Ids

# A shorter stretch costs less inside a batch than in a pass of its own.
_WORTH_A_PASS = 16


@dataclass(slots=True)
class _Draft:
    """A reply that is being written."""

    prompt: Prompt
    sampler: Sampler
    cap: int
    past: Past
    written: Ids = field(default_factory=list)

    @property
    def ids(self) -> Ids:
        return self.prompt.ids + self.written


class DecoderEngine(Engine):
    loader = AutoModelForCausalLM

    def __init__(self, *arguments: Any) -> None:
        super().__init__(*arguments)
        self._store = PrefixStore()
        self._accepts = inspect.signature(self.network.forward).parameters
        # Transformers renamed this argument in the course of version 5.
        self._cache_key = "cache" if "cache" in self._accepts else "past_key_values"
        if "position_ids" not in self._accepts or self._rescales_positions:
            self.batch_sizes = dict.fromkeys(self.batch_sizes, 1)

    @property
    def _rescales_positions(self) -> bool:
        """LongRoPE encodes a token by the length of the longest text that it is run with."""
        config = self.network.config.get_text_config()
        return "longrope" in str(getattr(config, "rope_parameters", ""))

    @cached_property
    def _reuses_past(self) -> bool:
        """Keys and values can be cut at any token; a recurrent state cannot."""
        is_built_in = type(self.network).__module__.startswith("transformers.")
        if not is_built_in or self._cache_key not in self._accepts or self._rescales_positions:
            return False
        cache = self.network(input_ids=self.tensor([[0]]), use_cache=True).get(self._cache_key)
        layers: list[Any] = getattr(cache, "layers", [])
        return type(cache) is DynamicCache and all(
            type(layer) in (DynamicLayer, DynamicSlidingWindowLayer) and layer.is_initialized
            for layer in layers
        )

    def positions_needed(self, prompt: Prompt) -> int:
        if prompt.continuations:
            return len(prompt.ids) + max(map(len, prompt.continuations)) - 1
        return len(prompt.ids) + 1

    def arrange(self, prompts: list[Prompt]) -> list[Prompt]:
        return by_prefix(prompts)

    def free_memory(self) -> None:
        self._store.clear()
        super().free_memory()

    def write(self, batch: list[Prompt]) -> Answers:
        drafts = []
        for prompt in batch:
            cap = min(self.setup.max_tokens, self.context - len(prompt.ids))
            shared = prompt.shared if len(batch) > 1 else len(prompt.ids)
            past = self._past(prompt.ids[:-1], shared)
            drafts.append(_Draft(prompt, self.sampler(prompt), cap, past))
        while drafts:
            self._extend(drafts)
            for draft in filter(self._is_done, drafts):
                yield draft.prompt, self.written_reply(draft.prompt, draft.written)
            drafts = [draft for draft in drafts if not self._is_done(draft)]

    def score(self, batch: list[Prompt]) -> Answers:
        rows = [(prompt, stem) for prompt in batch for stem in _stems(prompt.continuations)]
        scores = {prompt: [0.0] * len(prompt.continuations) for prompt in batch}
        for start in range(0, len(rows), len(batch)):
            part = rows[start : start + len(batch)]
            for (prompt, stem), logits in zip(part, self._stem_logits(part), strict=True):
                for place, ids in enumerate(prompt.continuations):
                    if stem[: len(ids) - 1] == ids[:-1]:
                        scores[prompt][place] = summed_logprob(logits, ids)
        for prompt in batch:
            yield prompt, self.scored_reply(prompt, scores[prompt])

    def _stem_logits(self, rows: list[tuple[Prompt, Ids]]) -> list[torch.Tensor]:
        """For each row, the logits after its prompt and after each token of its stem."""
        # A row on its own is kept whole, so its prefix needs no pass of its own.
        pasts = [self._past(prompt.ids[:-1], prompt.shared * (len(rows) > 1)) for prompt, _ in rows]
        texts = [prompt.ids + stem for prompt, stem in rows]
        logits = self._forward(texts, pasts, 1 + max(len(stem) for _, stem in rows))
        return [logits[row, -1 - len(stem) :] for row, (_, stem) in enumerate(rows)]

    def _past(self, ids: Ids, shared: int) -> Past:
        """What is known of `ids`, once its first `shared` tokens have been computed and kept."""
        if not self._reuses_past:
            return NO_PAST
        known, prefix = self._store.longest(ids), ids[:shared]
        if len(prefix) - len(known.ids) < _WORTH_A_PASS:
            return known
        self._forward([prefix], [known], 1)
        return self._store.longest(ids)

    def _forward(self, rows: list[Ids], pasts: list[Past], last: int) -> torch.Tensor:
        """The logits at the `last` positions of each row."""
        inputs, known = self._inputs(rows, pasts)
        inputs["input_ids"] = inputs["input_ids"][:, known:]
        if "position_ids" in self._accepts:
            inputs["position_ids"] = (inputs["attention_mask"].cumsum(1) - 1).clamp(0)[:, known:]
        if "logits_to_keep" in self._accepts:
            inputs["logits_to_keep"] = last
        logits: torch.Tensor = self.network(**inputs, use_cache=self._reuses_past).logits
        if self._reuses_past and len(rows) == 1:
            self._store.keep(Past.of_row(inputs[self._cache_key], 0, rows[0]))
        return logits[:, -last:]

    def _extend(self, drafts: list[_Draft]) -> None:
        """Writes until half of the drafts are done, so that the rest go on without them."""
        inputs, _ = self._inputs([draft.ids for draft in drafts], [draft.past for draft in drafts])
        output = self.network.generate(
            **inputs,
            max_new_tokens=min(draft.cap - len(draft.written) for draft in drafts),
            logits_processor=by_row([draft.sampler for draft in drafts]),
            stopping_criteria=[self._half_are_done(len(drafts))] if self._reuses_past else None,
        )
        for row, draft in enumerate(drafts):
            draft.written += output[row, inputs["input_ids"].shape[1] :].tolist()
            if self._reuses_past:
                draft.past = Past.of_row(inputs[self._cache_key], row, draft.ids[:-1])

    def _half_are_done(self, count: int) -> Any:
        ends = self.tensor(sorted(self.ends))
        done = torch.zeros(count, dtype=torch.bool, device=self.setup.device)

        def criterion(ids: torch.Tensor, *_: Any, **__: Any) -> torch.Tensor:
            done.logical_or_(torch.isin(ids[:, -1], ends))
            return (2 * done.sum() >= count).expand(count)

        return criterion

    def _is_done(self, draft: _Draft) -> bool:
        return len(draft.written) >= draft.cap or not self.ends.isdisjoint(draft.written)

    def _inputs(self, rows: list[Ids], pasts: list[Past]) -> tuple[dict[str, Any], int]:
        """A batch that is padded on the left, and how many of its columns are already computed."""
        width = max(map(len, rows))
        inputs = {
            "input_ids": self.tensor([[self.padding] * (width - len(row)) + row for row in rows]),
            "attention_mask": self.tensor([[0] * (width - len(r)) + [1] * len(r) for r in rows]),
        }
        if not self._reuses_past:
            return inputs, 0
        cache, known = batch_cache(rows, pasts)
        return {**inputs, self._cache_key: cache}, known


def _stems(continuations: Sequence[Ids]) -> list[Ids]:
    """The fewest texts to run after a prompt so that every continuation can be scored.

    A last token is never run, so single tokens all share the empty stem.
    """
    stems: list[Ids] = []
    for ids in sorted(continuations, key=len, reverse=True):
        if not any(stem[: len(ids) - 1] == ids[:-1] for stem in stems):
            stems.append(ids[:-1])
    return stems
