"""`Project` is made of many classes, and a name used twice would silently hide one method."""

from collections import Counter

from ssvq import Project


def test_no_two_parts_of_a_project_share_a_method_name():
    names = Counter(name for part in Project.__mro__ for name in vars(part) if name[:2] != "__")
    assert [name for name, count in names.items() if count > 1] == []
