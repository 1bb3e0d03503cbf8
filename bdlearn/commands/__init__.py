"""The subcommands. Each imports its machinery only when it runs, so that `--help` is instant."""

import argparse
from typing import TypeAlias

Commands: TypeAlias = "argparse._SubParsersAction[argparse.ArgumentParser]"
