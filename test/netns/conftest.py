import random

import pytest


@pytest.fixture
def file(tmp_path):
    (tmp_path / "file").write_bytes(random.Random(1).randbytes(300_000))
    return tmp_path / "file"
