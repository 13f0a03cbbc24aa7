import threading
from concurrent.futures import ThreadPoolExecutor

import pytest

from chanviz.cache import Cache, cached, lazy


def test_the_results_used_last_are_kept():
    calls = []
    square = cached(2)(lambda n: calls.append(n) or n * n)
    assert [square(n) for n in (1, 2, 1, 3, 1, 2)] == [1, 4, 1, 9, 1, 4]
    assert calls == [1, 2, 3, 2]


def test_a_failure_is_not_kept():
    answers = iter([0, 4])
    inverse = cached()(lambda: 1 / next(answers))
    with pytest.raises(ZeroDivisionError):
        inverse()
    assert (inverse(), inverse()) == (0.25, 0.25)


def test_only_those_who_want_the_same_result_wait_and_it_is_computed_once():
    data, started, finish, calls = Cache(), threading.Event(), threading.Event(), []

    def slow(_):
        calls.append(started.set())
        return finish.wait(20)

    with ThreadPoolExecutor(3) as pool:
        waiting = [pool.submit(data.derived, slow) for _ in range(3)]
        started.wait(20)
        assert data.derived(lambda _, n: n, 7) == 7
        finish.set()
        assert [each.result() for each in waiting] == [True] * 3
    assert len(calls) == 1


def test_one_viewers_slow_attribute_keeps_no_other_waiting():
    together = threading.Barrier(2, timeout=20)

    class Subject:
        @lazy
        def value(self):
            return together.wait()

    with ThreadPoolExecutor(2) as pool:
        assert set(pool.map(lambda each: each.value, [Subject(), Subject()])) == {0, 1}
