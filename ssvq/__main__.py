"""`python -m ssvq` is the `ssvq` command."""

from ssvq.cli import main

raise SystemExit(main())
