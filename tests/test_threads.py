import threading
import warnings

import pytest
from joblib import Parallel, delayed, parallel_config
from threadpoolctl import threadpool_info, threadpool_limits

from sktopic._utils import threads
from sktopic._utils.threads import Team, catch_warnings, one_blas_thread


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


def test_limits_that_end_out_of_order_give_blas_its_threads_back():
    def blas_threads():
        return {each["num_threads"] for each in threadpool_info() if each["user_api"] == "blas"}

    with threadpool_limits(2):
        before, first, second = blas_threads(), one_blas_thread(), one_blas_thread()
        first.__enter__(), second.__enter__()
        first.__exit__(None, None, None)
        assert 1 in blas_threads()
        second.__exit__(None, None, None)
        assert blas_threads() == before


def test_threads_that_catch_warnings_leave_no_filter_behind():
    before, inside, released = list(warnings.filters), threading.Event(), threading.Event()

    def outlast_the_first():
        with catch_warnings(action="ignore", category=BytesWarning):
            inside.set()
            released.wait(30)

    second = threading.Thread(target=outlast_the_first)
    with catch_warnings(action="ignore"):
        second.start()
        inside.wait(0.1)  # in vain, if they take turns
    released.set()
    second.join()
    assert warnings.filters == before


@pytest.fixture
def sixteen_cores(monkeypatch):
    """Pretend to have them, with OpenMP allowed as many."""
    monkeypatch.setattr(threads, "_cores", lambda: 16)
    monkeypatch.setenv("OMP_NUM_THREADS", "16")
    with threadpool_limits(16, "openmp"):
        yield


def default_size():
    return Team.for_jobs(None).size


def test_the_default_is_every_core_within_the_limits(sixteen_cores):
    assert default_size() == 16
    with threadpool_limits(3):
        assert default_size() == 3
        with one_blas_thread(), one_blas_thread():  # which is ours, and not the user's
            assert default_size() == 3
    with threadpool_limits(64, "openmp"):
        assert default_size() == 16
    assert default_size() == 16


def test_joblibs_threads_get_one_thread_each(monkeypatch):
    monkeypatch.setattr(threads, "_cores", lambda: 16)
    monkeypatch.setattr(threads, "_thread_limit", lambda: 16)
    monkeypatch.delenv("OMP_NUM_THREADS", raising=False)
    assert Parallel(1)([delayed(default_size)()]) == [16]
    assert Parallel(2, backend="threading")(delayed(default_size)() for _ in "ab") == [1, 1]


@pytest.mark.slow
def test_joblibs_processes_get_their_share():
    def size():
        from sktopic._utils import threads

        threads._cores = lambda: 16
        return threads.Team.for_jobs(None).size

    with parallel_config("loky", inner_max_num_threads=3):
        assert Parallel(2)([delayed(size)()]) == [3]


def test_a_dask_task_gets_one_thread(monkeypatch):
    distributed = pytest.importorskip("distributed")
    monkeypatch.setattr(threads, "_cores", lambda: 16)
    monkeypatch.setattr(threads, "_thread_limit", lambda: 16)
    with distributed.Client(
        processes=False, protocol="inproc://", dashboard_address=None
    ) as client:
        assert client.submit(default_size).result() == 1
        assert default_size() == 16
