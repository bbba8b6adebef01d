from pathlib import Path

import pytest

from tests.fuzz.targets import TARGETS


@pytest.mark.parametrize("name", TARGETS)
def test_a_parser_takes_or_refuses_its_samples_and_all_that_the_fuzzer_found(name):
    function, samples = TARGETS[name]
    for data in [*samples, *(file.read_bytes() for file in Path(__file__).parent.glob(f"found/{name}-*"))]:
        function(data)
