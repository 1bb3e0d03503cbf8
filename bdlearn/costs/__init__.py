"""The logic of `bdlearn app costs`: `reading`, then `screening`, then `report`. It needs the `cases` extra."""
