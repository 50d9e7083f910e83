import copy
import dataclasses
import pickle

import pytest

from lore_ls import Finding
from lore_ls.frozen import frozen, replace
from lore_ls.workspace.records import Hits

FINDING = Finding("lost", None, "a.md", "a.py", 3, "Gone.", level="error")


def test_it_is_a_dataclass_to_the_standard_library():
    assert dataclasses.is_dataclass(FINDING)
    assert dataclasses.astuple(FINDING)[:8] == ("lost", None, "a.md", "a.py", 3, "Gone.", "error", None)
    assert list(dataclasses.asdict(FINDING)) == [field.name for field in dataclasses.fields(Finding)]
    assert dataclasses.replace(FINDING, line=4) == replace(FINDING, line=4) != FINDING
    assert {copy.deepcopy(FINDING), pickle.loads(pickle.dumps(FINDING))} == {FINDING}
    assert (
        repr(Hits((), 2))
        == "Hits(records=(), total=2, sessions=0, problem=None, remarks=(), partial=0, partial_sessions=0)"
    )
    with pytest.raises(dataclasses.FrozenInstanceError):
        FINDING.line = 4


@pytest.mark.parametrize(
    ("values", "named"), [([()], {}), ([(), 1], {"total": 1}), ([(), 1], {"totl": 1}), ([()] * 9, {})]
)
def test_wrong_arguments_are_refused(values, named):
    with pytest.raises(TypeError, match="Hits has the fields records, total"):
        Hits(*values, **named)


def test_a_subclass_has_its_parents_fields_first():
    @frozen
    class Parent:
        a: int
        b: int = 2

    @frozen
    class Child(Parent):
        c: int = 3

    assert dataclasses.asdict(Parent(1)) == {"a": 1, "b": 2}
    assert dataclasses.asdict(dataclasses.replace(Child(1, c=4), b=5)) == {"a": 1, "b": 5, "c": 4}
