"""Question files, in whatever form people keep them, to questions."""

from keju.banks.bank import Bank, read_bank

__all__ = ["Bank", "read_bank"]
