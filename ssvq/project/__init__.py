"""The facade that the pages, the command line and scripts all call.

Each module here gives `Project` the methods of one subject. Modules that need pandas or scipy are
imported where they are used, so that storing a label from the shell does not wait for them.
"""

from ssvq.project.annotating import AnnotatingMethods
from ssvq.project.auditing import AuditingMethods
from ssvq.project.classes import ClassesMethods
from ssvq.project.deciding import DecidingMethods
from ssvq.project.exploring import ExploringMethods
from ssvq.project.exporting import ExportingMethods
from ssvq.project.learning import LearningMethods
from ssvq.project.loading import LoadingMethods
from ssvq.project.residues import ResiduesMethods
from ssvq.project.reviewing import ReviewingMethods


class Project(
    LoadingMethods,
    DecidingMethods,
    LearningMethods,
    ExploringMethods,
    AuditingMethods,
    ReviewingMethods,
    AnnotatingMethods,
    ClassesMethods,
    ResiduesMethods,
    ExportingMethods,
):
    """A folder of records and decisions. Any number of threads and processes may share it.

    Every method that decides something returns the new revision, which is on disk by then, or None
    if there was nothing to do.
    """
