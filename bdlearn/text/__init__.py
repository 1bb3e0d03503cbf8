"""Turn raw English documents into clean tokens, in stages that can be looked at one by one."""

from bdlearn.text.cleaner import FINANCE_STOP_WORDS, TextCleaner

__all__ = ["FINANCE_STOP_WORDS", "TextCleaner"]
