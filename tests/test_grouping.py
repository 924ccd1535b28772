from hypothesis import given, settings
from hypothesis import strategies as st

from accentkaldi.grouping import grouped, in_batches


def test_groups_keep_the_order_in_which_things_came():
    assert list(grouped(["bb", "a", "cc"], len).items()) == [(2, ["bb", "cc"]), (1, ["a"])]


@settings(derandomize=True, database=None)
@given(st.lists(st.integers(0, 12)))
def test_batches_lose_nothing_and_end_as_soon_as_they_are_full(sizes):
    batches = list(in_batches(iter(sizes), int, 10))
    assert [size for batch in batches for size in batch] == sizes
    assert all(batch and sum(batch[:-1]) < 10 for batch in batches)
    assert all(sum(batch) >= 10 for batch in batches[:-1])
