from hypothesis import given
from hypothesis import strategies as st

from dhyan_server.engine.fair import FairQueue

# Each group's time of arrival and size. Serving an item takes one unit of time.
GROUPS = st.lists(st.tuples(st.integers(0, 60), st.integers(1, 30)), min_size=1, max_size=8)


def ends_in_queue(groups):
    queue, ends = FairQueue(), {}
    for now in range(400):
        for group, (arrival, size) in enumerate(groups):
            if arrival == now:
                queue.add([group] * size)
        if queue:
            ends[queue.pop()] = now + 1
    return ends


def ends_by_turns(groups):
    left, ends = dict(enumerate(size for _, size in groups)), {}
    for now in range(400):
        due = [group for group in left if groups[group][0] <= now and left[group] > 1e-9]
        for group in due:
            left[group] -= 1 / len(due)
            ends[group] = now + 1
    return ends


@given(GROUPS)
def test_no_group_ends_later_than_by_turns(groups):
    ends = ends_in_queue(groups)
    assert all(ends[group] <= end for group, end in ends_by_turns(groups).items())


def test_equal_groups_end_one_after_another():
    assert ends_in_queue([(0, 20)] * 3) == {0: 20, 1: 40, 2: 60}


def test_a_small_group_overtakes_but_a_stream_of_them_starves_nobody():
    ends = ends_in_queue([(0, 20), *((now, 2) for now in range(1, 380, 2))])
    assert ends[1] == 3
    assert ends[0] < 300  # while they still fill all the time
