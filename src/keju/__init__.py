"""Examine language models in Chinese, with scores that can be defended."""
