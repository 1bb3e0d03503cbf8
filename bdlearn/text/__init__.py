"""Turn raw English documents into clean tokens, in stages that can be looked at one by one."""

from bdlearn.text.cleaner import FINANCE_STOP_WORDS, SPARED_WORDS, TextCleaner
from bdlearn.text.tokens import SIGNS

__all__ = ["FINANCE_STOP_WORDS", "SIGNS", "SPARED_WORDS", "TextCleaner"]
