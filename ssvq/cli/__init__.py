"""The same facade, from a shell. Results go to standard output, all else to standard error."""

from __future__ import annotations

import atexit
import gc
from collections.abc import Sequence
from typing import TYPE_CHECKING

from ssvq import __version__ as __version__
from ssvq.cli.arguments import parse
from ssvq.cli.flags.common import SETTINGS as SETTINGS
from ssvq.cli.flags.common import Commands as Commands
from ssvq.cli.flags.common import add_command as add_command
from ssvq.cli.flags.common import add_compute as add_compute
from ssvq.cli.flags.common import add_curator as add_curator
from ssvq.cli.flags.common import add_model as add_model
from ssvq.cli.flags.common import add_output as add_output
from ssvq.cli.flags.common import gather as gather
from ssvq.cli.flags.common import given as given
from ssvq.cli.flags.common import positive as positive
from ssvq.cli.flags.reading import add_columns as add_columns
from ssvq.cli.flags.reading import add_files as add_files
from ssvq.cli.flags.reading import add_table as add_table
from ssvq.cli.flags.reading import read_options as read_options
from ssvq.cli.flags.scoring import add_scoring as add_scoring
from ssvq.cli.opening import create_project as create_project
from ssvq.cli.opening import open_project as open_project
from ssvq.cli.outputs import FORMATS as FORMATS
from ssvq.cli.outputs import check_outputs
from ssvq.cli.outputs import save_export as save_export
from ssvq.cli.outputs import writing as writing
from ssvq.cli.terminal import Meter as Meter
from ssvq.cli.terminal import say
from ssvq.core import MODELS as MODELS
from ssvq.core import InputError as InputError
from ssvq.core import Kind as Kind
from ssvq.core import SsvqError
from ssvq.core.files import replacing as replacing
from ssvq.core.places import APP_FOLDER as APP_FOLDER
from ssvq.core.places import HOME_VARIABLE as HOME_VARIABLE
from ssvq.core.places import SCHEDULER_VARIABLE as SCHEDULER_VARIABLE

if TYPE_CHECKING:
    from ssvq.project.exporting import Format as Format


def main(argv: Sequence[str] | None = None) -> int:
    args = parse(argv)
    if args.command != "app":
        # Imports make many objects and no garbage. Searching them costs 0.2 s a command.
        gc.set_threshold(100_000)
        atexit.register(gc.freeze)
    try:
        check_outputs(args)
        args.run(args)
    except SsvqError as error:
        say(f"ssvq: {error}")
        return 1
    except BrokenPipeError:
        return 0
    except OSError as error:
        say(f"ssvq: {error.filename or 'a file'}: {error.strerror or error}.")
        return 1
    except MemoryError:
        say("ssvq: there is not enough memory for this many records.")
        return 1
    except KeyboardInterrupt:
        say("ssvq: stopped. A project keeps its decisions and the work already done.")
        return 130
    return 0
