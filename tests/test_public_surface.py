"""A public name stays for good, and none becomes public by accident."""

import pytest
from public_surface import broken, listed, present


def test_all_that_is_listed_is_kept():
    assert broken(listed(), present()) == []


def test_all_that_is_public_is_listed():
    assert present() == listed(), "Make it private, or run: python tests/public_surface.py"


@pytest.mark.parametrize(
    ("signature", "fault"),
    [
        ("X n= * top_n= p=", None),
        ("X= n= * top_n=", None),
        ("X n= top_n= **options", None),
        ("", "has lost its existence"),
        ("X n= * n_words=", "has lost top_n"),
        ("X * n= top_n=", "has lost n as argument 2"),
        ("X y= n= * top_n=", "has lost n as argument 2"),
        ("X n * top_n=", "has lost n="),
        ("X n= * top_n= p", "now requires p"),
    ],
)
def test_which_changes_break_a_caller(signature, fault):
    faults = broken({"f()": ["X", "n=", "*", "top_n="]}, {"f()": signature.split()})
    assert f"f() {fault}" in faults if fault else not faults


def test_a_name_may_come_but_not_go():
    assert broken({"names": ["a", "b"]}, {"names": ["b", "c"]}) == ["names has lost a"]
