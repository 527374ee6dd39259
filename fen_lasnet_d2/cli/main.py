"""Parsing the call, and turning its outcome into an exit status."""

import argparse
import importlib
import io
import os
import sys
from collections.abc import Sequence

from .. import __version__
from ..errors import InputError
from .console import say

COMMANDS = {
    "detect": "find text in images",
    "evaluate": "score results against labels",
    "check": "say what a labelled set holds, and what is wrong in it",
    "convert": "write a labelled set in another format",
    "train": "fine-tune a model on a labelled set",
    "export": "turn a checkpoint into a model folder",
    "synth": "generate labelled scenes",
    "corpus": "build the training corpus from its raw material",
}


def main(arguments: Sequence[str] | None = None) -> int:
    """Returns 0 when all went well, 1 when some input failed, and 2 for a wrong call."""
    arguments = sys.argv[1:] if arguments is None else list(arguments)
    parser = argparse.ArgumentParser(prog="fen-lasnet", description="Find text in photos.")
    parser.add_argument("--version", action="version", version=__version__)
    commands = parser.add_subparsers(dest="command", required=True, metavar="COMMAND")
    for name, summary in COMMANDS.items():
        command = commands.add_parser(name, help=summary, description=summary)
        # Only the chosen command is imported, so that each starts as fast as it can.
        if arguments[:1] == [name]:
            module = importlib.import_module(f"{__package__}.{name}")
            module.add_arguments(command)
            command.set_defaults(run=module.run, wrong_call=command.error)
    options = parser.parse_args(arguments)
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        status = int(options.run(options))
        sys.stdout.flush()
        return status
    except KeyboardInterrupt:
        say("interrupted")
        return 130
    except BrokenPipeError:
        _discard_output()
        return 141
    except InputError as error:
        say(f"error: {error}")
    except OSError as error:
        say(f"error: {InputError(error.strerror or str(error), error.filename)}")
        _discard_output()
    return 1


def _discard_output() -> None:
    """Python flushes standard output as it exits, which would fail a second time."""
    try:
        sys.stdout.flush()
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
