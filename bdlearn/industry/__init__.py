"""Suggesting industry codes: what module 17 and `bdlearn app industry` share."""
