import hashlib

from evalsite.hashing import content_hash


def test_the_spelling_that_stored_hashes_depend_on():
    content = {"b": [4.0, 0.5, (), None, True], "a": {1: "é"}}
    assert (
        content_hash(content) == hashlib.sha256(rb'{"a":{"1":"\u00e9"},"b":[4,0.5,[],null,true]}').hexdigest()
    )
