import gzip

import pytest

from emoguard import InputError
from emoguard.models.training.word_vectors import read_vectors


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("glove.txt", "happy 1 2\nhappy hour 8 8\n. . . 9 9\nsad 3 4\n"),
        ("word2vec.txt", "4 2\r\nHappy 8 8\r\nhappy 1 2\r\nSad 3 4\r\nSAD 9 9\r\n"),
        ("fasttext.vec", "\ufeff2 2\nhappy 1 2 \nsad 3.0 4e0 \n\n"),
        ("numberbatch.txt.gz", "3 2\n/c/de/sad 9 9\n/c/en/happy 1 2\n/c/en/sad 3 4\n"),
    ],
)
def test_each_format(tmp_path, name, content):
    (tmp_path / name).write_bytes(gzip.compress(content.encode()) if ".gz" in name else content.encode())
    assert read_vectors(tmp_path / name, ["sad", "other", "happy", "sad"]).tolist() == [[3, 4], [0, 0], [1, 2], [3, 4]]


@pytest.mark.parametrize(
    ("content", "cause"), [(b"a 1 2\nsad 3\n", "line 2"), (b"1 2\nsad \x00\xff", "text"), (b"", "text")]
)
def test_a_bad_file_is_named(tmp_path, content, cause):
    (tmp_path / "vectors").write_bytes(content)
    with pytest.raises(InputError, match=cause):
        read_vectors(tmp_path / "vectors", ["sad"])
