"""The command line. Results go to standard output, all else to standard error."""

from __future__ import annotations

import atexit
import gc
import sys
from collections.abc import Sequence


def main(argv: Sequence[str] | None = None) -> int:
    """Run a command, and return its exit status."""
    try:
        return _run(argv)
    except KeyboardInterrupt:
        pass
    except (ImportError, RuntimeError) as error:
        # Compiled libraries report Ctrl-C during their import as a failure to load.
        if not _interrupted(error):
            raise
    print("ssvq: stopped. A project keeps its decisions and the work done so far.", file=sys.stderr)
    return 130


def _interrupted(error: BaseException | None) -> bool:
    while error and not isinstance(error, KeyboardInterrupt):
        error = error.__cause__ or error.__context__
    return error is not None


def _run(argv: Sequence[str] | None) -> int:
    # Imported here, so that Ctrl-C during start-up is caught like any other.
    from ssvq.cli.arguments import parse
    from ssvq.cli.outputs import check_outputs
    from ssvq.cli.terminal import Meter, say, use_utf8
    from ssvq.core import SsvqError

    use_utf8()
    args = parse(argv)
    if args.command != "app":
        # Imports make many objects and no garbage. Searching them costs 0.2 s a command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        check_outputs(args)
        args.run(args)
    except SsvqError as error:
        problems = [each if isinstance(each, str) else str(each) for each in error.args]
        say(*problems, prefix="ssvq: ")
        return 1
    except BrokenPipeError:
        return 0
    except OSError as error:
        say(f"ssvq: {error.filename or 'a file'}: {error.strerror or error}.")
        return 1
    except MemoryError:
        say("ssvq: there is not enough memory for this many records.")
        return 1
    finally:
        Meter.clear()
    return 0
