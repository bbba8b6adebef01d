import weakref

from greenroom.sweep.pools import local_pool

_left = []


class World:
    pass


def leave_a_cycle():
    world = World()
    world.itself = world
    _left.append(weakref.ref(world))
    return sum(each() is not None for each in _left)


def test_a_worker_keeps_no_dead_world():
    with local_pool(1) as pool:
        assert [pool.executor.submit(leave_a_cycle).result() for _ in range(3)] == [1, 1, 1]
