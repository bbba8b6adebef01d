"""Worlds on a built-in seed share it, for as long as its times are fresh."""

from unittest import mock

from greenroom.service.seeds import FRESH_FOR, Seeds

MIDNIGHT = 1_798_761_600


def get_at(seeds, moment, seed="empty"):
    with mock.patch("time.time", return_value=moment):
        return seeds.get(seed)


def test_a_seed_is_built_again_once_it_is_stale():
    seeds = Seeds()
    first = get_at(seeds, MIDNIGHT)
    assert get_at(seeds, MIDNIGHT + FRESH_FOR - 1) is first
    assert get_at(seeds, MIDNIGHT + FRESH_FOR)["clock"]["start"] == MIDNIGHT + FRESH_FOR


def test_a_fresh_seed_is_built_again_once_the_day_has_turned():
    seeds = Seeds()
    get_at(seeds, MIDNIGHT - 1)
    assert get_at(seeds, MIDNIGHT)["clock"]["start"] == MIDNIGHT


def test_a_seed_that_is_written_out_is_never_shared():
    seeds = Seeds()
    assert get_at(seeds, MIDNIGHT, {}) is not get_at(seeds, MIDNIGHT, {})
