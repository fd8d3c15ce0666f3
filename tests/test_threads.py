import threading

import pytest

from sktopic._threads import Team


def test_map_keeps_order_and_uses_every_thread():
    meeting = threading.Barrier(3, timeout=30)

    def square(n):
        meeting.wait()
        return n * n

    with Team(3) as team:
        assert team.map(square, iter(range(6))) == [0, 1, 4, 9, 16, 25]


def test_a_lone_item_starts_no_thread():
    before = set(threading.enumerate())
    with Team(3) as team:
        assert team.map(abs, [-1]) == [1]
        assert team.map(abs, []) == []
        assert set(threading.enumerate()) <= before


def test_a_failure_cancels_the_others_and_is_the_one_raised():
    with Team(2) as team:

        def work(n):
            if n == 0:
                assert team.cancelled.wait(30)
                raise InterruptedError
            raise KeyError(n)

        with pytest.raises(KeyError):
            team.map(work, range(2))
