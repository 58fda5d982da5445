import pytest
from hypothesis import given
from hypothesis import strategies as st

from overfit import InputError
from overfit.config.yaml import dump_yaml, load_yaml


def load(folder, text):
    path = folder / "c.yaml"
    path.write_bytes(text if isinstance(text, bytes) else text.encode())
    return load_yaml(path).values


def test_words_mean_what_they_look_like(tmp_path):
    values = load(tmp_path, "a: 1e-3\nb: 010\nc: 1:10:5\nd: no\nno: 2001-01-01\ne: '1'\nf: True")
    assert values == {
        "a": 0.001,
        "b": 10,
        "c": "1:10:5",
        "d": "no",
        "no": "2001-01-01",
        "e": "1",
        "f": True,
    }


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_files_as_windows_saves_them(tmp_path, encoding):
    assert load(tmp_path, "title: λ\r\nseed: 1\r\n".encode(encoding)) == {"title": "λ", "seed": 1}


def test_a_no_break_space_in_text_stays(tmp_path):
    assert load(tmp_path, "title: Note:\xa010\xa0km") == {"title": "Note:\xa010\xa0km"}


def test_anchors_and_merges(tmp_path):
    assert load(tmp_path, "a: &x {n: 1, m: 2}\nb: {<<: *x, m: 3}")["b"] == {"n": 1, "m": 3}


LAUGHS = "a0: &a0 [1, 1]\n" + "".join(f"a{i + 1}: &a{i + 1} [*a{i}, *a{i}]\n" for i in range(60))


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\nb: 2\na: 3", r"c.yaml:3: a: .*repeated from line 1"),
        ("a:\n\tb: 1", r"c.yaml:2: .*Indent with spaces"),
        ("a: [1, 2\nb: 3", "close every bracket"),
        ("a:\xa01\nb: 2", "c.yaml:1: .*no-break"),
        ("a: 1\nb:\xa02\n\nc: 3", "c.yaml:2: .*no-break"),
        ("a: 1\nb: {c:\xa02}", "c.yaml:2: .*no-break"),
        ("a:\n\xa0\xa0b: 2", "c.yaml:2: .*no-break"),
        ("", "is empty"),
        ("- 1", "not a mapping"),
        ("a: 1\n---\nb: 2", "second document"),
        ("a: !!python/object/apply:os.getcwd []", "tag"),
        ("a: &a [*a]", "Define &a first"),
        ("title: café".encode("cp1252"), "UTF-8"),
        ("a: " + "[" * 100_000, "nested over 20"),
        (LAUGHS, "300,000 values"),
        ("#" * 1_000_001, "1,000,000 bytes"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_refusals(tmp_path, text, message):
    with pytest.raises(InputError, match=message):
        load(tmp_path, text)


SCALARS = st.one_of(
    st.text(),
    st.sampled_from(["1e-3", "08", "no", "null", "1:2", ".5", "TRUE", "a: b", " x"]),
    st.floats(allow_nan=False),
    st.integers(),
    st.none(),
)


@given(st.dictionaries(st.text(min_size=1, max_size=20), SCALARS | st.lists(SCALARS)))
def test_what_is_written_reads_back(tmp_path_factory, values):
    assert load(tmp_path_factory.getbasetemp(), dump_yaml(values)) == values
