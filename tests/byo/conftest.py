import json

import pytest

from openagent_lib.files import DATA, PROJECT


@pytest.fixture(scope="session")
def library():
    return DATA / "examples/library.jsonl"


@pytest.fixture
def samples():
    """Public files that are not ours to ship."""
    folder = PROJECT.parent / "shared/samples"
    if not folder.is_dir():
        pytest.skip("The public sample files are absent.")
    return folder


@pytest.fixture(scope="session")
def lines_of():
    return lambda path: [json.loads(line) for line in path.read_bytes().splitlines()]


@pytest.fixture
def file_of(tmp_path):
    def write(*records, name="in.jsonl"):
        (tmp_path / name).write_text("".join(json.dumps(record) + "\n" for record in records))
        return tmp_path / name

    return write
