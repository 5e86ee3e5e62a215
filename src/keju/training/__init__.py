"""Fine-tuned baselines. `recipe` is light enough for --help; `course` runs a training."""
