"""The settings of one training."""

from dataclasses import asdict, dataclass, replace
from typing import Any

from keju.core.errors import InputError
from keju.core.options import Options, flag_of, option

# The adapters' rates are those of the CMExam authors' scripts.
LEARNING_RATES = {"encoder": 2e-5, "seq2seq": 1e-4, "lora": 3e-4, "prefix": 2e-2}
METHODS = tuple(LEARNING_RATES)
_OWN_DEFAULTS: dict[str, dict[str, Any]] = {
    "lora": {"rank": 8, "alpha": 16.0, "dropout": 0.05},
    "prefix": {"prefix_length": 128},
}


@dataclass(frozen=True, kw_only=True)
class Recipe(Options):
    method: str | None = option(
        None,
        "encoder, seq2seq, lora or prefix. Default: what suits the base model.",
        "NAME",
        choices=METHODS,
    )
    train_on: str | None = option(
        None, "Learn these questions. Default: the train split, if there is one.", "SPLIT|FILE"
    )
    hold_out: float | None = option(
        None, "Split the task: score this share, learn the rest. Default: 0.3.", "SHARE"
    )
    limit: int | None = option(None, "Learn a seeded sample of the questions.", "N", least=1)
    epochs: float = option(3.0, "Passes over the questions.", "N", least=0.001)
    batch_size: int = option(16, "Questions in each step.", "N", least=1)
    learning_rate: float | None = option(
        None, "The peak rate. Default: the method's own.", "RATE", least=1e-12
    )
    max_length: int = option(1024, "Tokens of a question with its target, at most.", "N", least=16)
    rank: int | None = option(None, "LoRA's rank. Default: 8.", "R", least=1)
    alpha: float | None = option(None, "LoRA's scale. Default: 16.", "A", least=1e-6)
    dropout: float | None = option(None, "LoRA's dropout. Default: 0.05.", "P", least=0)
    prefix_length: int | None = option(None, "A prefix's tokens. Default: 128.", "N", least=1)

    def __post_init__(self) -> None:
        super().__post_init__()
        if self.hold_out is not None and not 0 < self.hold_out < 1:
            raise InputError(f"--hold-out is a share such as 0.3, not {self.hold_out:g}.")
        if self.hold_out and self.train_on:
            raise InputError("--hold-out splits the task's own questions, so drop --train-on.")
        if self.dropout is not None and self.dropout >= 1:
            raise InputError(f"--dropout must be below 1, not {self.dropout:g}.")

    def settled(self, method: str) -> "Recipe":
        """With this method, and its defaults filled in."""
        for owner, defaults in _OWN_DEFAULTS.items():
            for name in defaults:
                if owner != method and getattr(self, name) is not None:
                    raise InputError(f"{flag_of(name)} is for --method {owner}, not {method}.")
        defaults = {"learning_rate": LEARNING_RATES[method], **_OWN_DEFAULTS.get(method, {})}
        unset = {name: value for name, value in defaults.items() if getattr(self, name) is None}
        return replace(self, method=method, **unset)

    def settings(self) -> dict[str, Any]:
        """All that shapes the weights, given the questions."""
        of_questions = ("method", "train_on", "hold_out", "limit")
        return {n: v for n, v in asdict(self).items() if v is not None and n not in of_questions}
