"""Five-shot likelihood scoring on CMMLU: keju against lm-evaluation-harness.

    python benchmarks/likelihood.py LM_EVAL_PYTHON --data FOLDER

Each tool scores the same prompts with the same weights, in float32 on the CPU, in a process of its
own. The clock starts once the model is loaded and has scored one unrelated prompt.
"""

import argparse
import asyncio
import csv
import json
import os
import random
import subprocess
import sys
import time
from pathlib import Path

LETTERS = ("A", "B", "C", "D")
WARM_UP = "Warm up: "
TARGET = 5
QUIET = {
    "HF_HUB_OFFLINE": "1",
    "HF_DATASETS_OFFLINE": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "TOKENIZERS_PARALLELISM": "false",
}


def read_rows(path):
    with path.open(encoding="utf-8", newline="") as file:
        return list(csv.DictReader(file))


def written(row):
    options = "".join(f"{letter}. {row[letter]}\n" for letter in LETTERS)
    return f"题目：{row['Question']}\n{options}答案是："


def sample_prompts(data, subjects, questions):
    """Seeded subjects, and seeded questions of each after its five worked examples."""
    folder, dice = data / "haonan-li" / "CMMLU" / "data", random.Random(0)
    prompts = []
    for test in dice.sample(sorted((folder / "test").glob("*.csv")), subjects):
        examples = read_rows(folder / "dev" / test.name)[:5]
        shots = "".join(f"{written(row)}{row['Answer']}\n\n" for row in examples)
        rows = read_rows(test)
        for row in dice.sample(rows, min(questions, len(rows))):
            prompts.append(f"以下是单项选择题，请直接给出正确答案的选项。\n\n{shots}{written(row)}")
    return prompts


def keju_scorer(folder):
    from keju.core.exchange import Request
    from keju.core.options import ModelOptions
    from keju.core.question import Item, Kind
    from keju.models import open_model

    model = open_model(f"hf/{folder}", ModelOptions(device="cpu", dtype="float32"))
    item = Item("", Kind.SINGLE, "", {})

    async def score(prompts):
        slots = asyncio.Semaphore(model.card.concurrency)

        async def one(prompt):
            request = Request(item, ({"role": "user", "content": prompt},), continuations=LETTERS)
            async with slots:
                return (await model.likelihood(request)).logprobs

        return await asyncio.gather(*map(one, prompts))

    return lambda prompts: asyncio.run(score(prompts))


def lm_eval_scorer(folder):
    from lm_eval.api.instance import Instance
    from lm_eval.models.huggingface import HFLM

    model = HFLM(pretrained=folder, device="cpu", dtype="float32", batch_size=1)

    def score(prompts):
        pairs = [(prompt, letter) for prompt in prompts for letter in LETTERS]
        requests = [Instance("loglikelihood", {}, pair, 0) for pair in pairs]
        values = [value for value, _ in model.loglikelihood(requests, disable_tqdm=True)]
        return [values[at : at + len(LETTERS)] for at in range(0, len(values), len(LETTERS))]

    return score


def measure_here(tool, folder):
    """The child's side: prompts on standard input, the measurement on standard output."""
    score = {"keju": keju_scorer, "lm-eval": lm_eval_scorer}[tool](folder)
    prompts = json.load(sys.stdin)
    score([WARM_UP])
    wall, cpu = time.perf_counter(), time.process_time()
    logprobs = score(prompts)
    wall, cpu = time.perf_counter() - wall, time.process_time() - cpu
    print(json.dumps({"wall": wall, "cpu": cpu, "logprobs": logprobs}))


def measure(python, tool, folder, prompts, threads):
    child = subprocess.run(
        [python, __file__, "--child", tool, folder],
        input=json.dumps(prompts),
        env=os.environ | QUIET | {"OMP_NUM_THREADS": str(threads)},
        capture_output=True,
        text=True,
    )
    if child.returncode:
        sys.exit(f"{tool} failed:\n{child.stderr}")
    result = json.loads(child.stdout.splitlines()[-1])
    print(f"{tool:8} {result['wall']:8.1f} s wall {result['cpu']:8.1f} s CPU", flush=True)
    return result


def main():
    from keju.models.local.checkpoint import find_checkpoint

    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("python", help="an interpreter that has lm-eval")
    data = os.environ.get("KEJU_DATA")
    parser.add_argument("--data", type=Path, default=data, required=not data, help="as KEJU_DATA")
    parser.add_argument("--model", default="HuggingFaceTB/SmolLM2-135M-Instruct")
    parser.add_argument("--subjects", type=int, default=3)
    parser.add_argument("--questions", type=int, default=40, help="of each subject")
    parser.add_argument("--threads", type=int, default=1)
    given = parser.parse_args()

    folder = str(find_checkpoint(given.model, None).fetch())
    prompts = sample_prompts(given.data, given.subjects, given.questions)
    print(f"{len(prompts)} questions of {given.subjects} subjects, {given.threads} thread(s)")
    ours = measure(sys.executable, "keju", folder, prompts, given.threads)
    theirs = measure(given.python, "lm-eval", folder, prompts, given.threads)

    pairs = list(zip(ours["logprobs"], theirs["logprobs"], strict=True))
    same = sum(a.index(max(a)) == b.index(max(b)) for a, b in pairs)
    gap = max(abs(x - y) for a, b in pairs for x, y in zip(a, b, strict=True))
    wall, cpu = (theirs[clock] / ours[clock] for clock in ("wall", "cpu"))
    print(f"keju is {wall:.1f} times faster by wall time, {cpu:.1f} by CPU time (target {TARGET})")
    print(f"same choice in {same} of {len(pairs)}; log-probabilities within {gap:.1e}")
    return same < len(pairs) or cpu < TARGET


if __name__ == "__main__":
    sys.exit(measure_here(*sys.argv[2:]) if sys.argv[1:2] == ["--child"] else main())
