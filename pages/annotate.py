"""Annotate: classify new sequences against the project, without adding them."""

from ssvq.ui import annotating
from ssvq.ui.shell import frame

PURPOSE = "Here you classify new sequences with the project's classes."

project, view = frame.begin(PURPOSE)
annotating.need_sequences(view)
frame.need_classes(view, PURPOSE)
if not (files := annotating.ask()):
    annotating.warm_up(project, view)
elif found := annotating.annotate(project, view, files):
    annotating.show(project, view, files, found)
