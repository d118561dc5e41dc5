import multiprocessing

import pytest
from tests.abilities import needs_fork
from tests.contract.support import (
    assert_same,
    every_task,
    in_mid_episode,
    make_vec,
    play,
    random_actions,
)

from igroteka.engine import threads

pytestmark = pytest.mark.filterwarnings("ignore:.*use of fork.*:DeprecationWarning")


@every_task
@pytest.mark.parametrize("context", [pytest.param("fork", marks=needs_fork), "spawn"])
def test_async_workers_equal_the_native_env(name, context):
    ours = make_vec(name, 2, step_limit=6)
    start = ours.reset(seed=3)
    workers = make_vec(
        name, 2, step_limit=6, vectorization_mode="async", vector_kwargs={"context": context}
    )
    try:
        assert_same(workers.reset(seed=3), start)
        actions = random_actions(ours, 15)
        assert_same(play(workers, actions), play(ours, actions))
    finally:
        workers.close()


@every_task
@needs_fork
def test_threads_go_on_in_a_forked_child(name, monkeypatch):
    monkeypatch.setattr(threads, "MIN_SHARE", 1e-12)
    envs = in_mid_episode(make_vec(name, 4, num_threads=2))
    actions = random_actions(envs, 5)
    context = multiprocessing.get_context("fork")
    receiver, sender = context.Pipe(duplex=False)
    child = context.Process(target=lambda: sender.send(play(envs, actions)), daemon=True)
    child.start()
    assert receiver.poll(60), "the child hangs"
    assert_same(receiver.recv(), play(envs, actions))
    child.join()
