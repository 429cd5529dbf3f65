"""Which columns of a table are its content, its labels and its ids."""

import datetime
import decimal
import gzip
import json
import shutil

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from PIL import Image, ImageCms

import gsmax

ROWS = 120
KINDS = np.arange(ROWS) % 4
LABELS = np.array(["fish", "tree"])[KINDS % 2]


@pytest.fixture
def frame():
    """Four kinds, which only the columns x10 to x13 tell apart."""
    x = np.random.default_rng(0).normal(size=(ROWS, 16)) + 9 * np.eye(16)[10 + KINDS]
    return pd.DataFrame(x.round(4)).add_prefix("x").assign(label=LABELS)


@pytest.fixture
def texts():
    words = ["abc", "hij", "opq", "xyz"]
    return pd.DataFrame(
        {"text": [f"{words[it]} {words[it]} w {at}" for at, it in enumerate(KINDS)]}
    )


def column(desk, name="subclass", file="run/assignments.csv"):
    return [row[name] for row in desk.rows(file)]


def assert_kinds(found, kinds=KINDS):
    assert len(set(zip(found, kinds, strict=True))) == len(set(found)) == len(set(kinds))


@pytest.mark.parametrize("names", ["x{}", "dim_{:02}", "emb[{}]", "{}"])
@pytest.mark.parametrize("flags", ["", "--embedding-column {first}:{last}"])
def test_numbered_columns_count_in_any_order_and_with_gaps(desk, frame, names, flags):
    frame.columns = [*map(names.format, range(16)), "label"]
    flags = flags.format(first=frame.columns[0], last=frame.columns[15])
    frame = frame.drop(columns=frame.columns[5])
    frame[sorted(frame)].to_json(desk / "t.jsonl", orient="records", lines=True)
    assert "embeddings in the 15 columns" in desk.run(f"discover t.jsonl {flags} --out run").stderr
    assert_kinds(column(desk))


def test_new_items_go_by_the_names_of_their_columns(desk, frame):
    frame.to_csv(desk / "fit.csv", index=False)
    turned = frame[frame.columns[::-1]].assign(x16=1.5)
    turned.to_csv(desk / "turned.csv", index=False)
    frame.drop(columns="x3").assign(x16=1.5).to_csv(desk / "short.csv", index=False)
    desk.run("discover fit.csv --out run")
    desk.run("predict run turned.csv --out new.csv")
    desk.run("discover turned.csv --from run --out next")
    assert column(desk) == column(desk, file="new.csv") == column(desk, file="next/assignments.csv")
    for line in ("predict run short.csv --out n.csv", "discover short.csv --from run --out n"):
        assert 'lacks the column "x3"' in desk.run(line, 1).stderr

    numbers = frame.drop(columns="label")
    model = gsmax.Discoverer().fit(numbers, LABELS)
    assert (model.predict(numbers[numbers.columns[::-1]]) == model.labels_).all()
    with pytest.raises(ValueError, match='"x3"'):
        model.predict(numbers.drop(columns="x3"))


def test_an_order_that_cannot_be_known_is_refused_with_both(desk, frame):
    np.save(desk / "x.npy", frame.drop(columns="label"))
    frame.to_csv(desk / "plain.csv", index=False)
    frame[frame.columns[::-1]].to_csv(desk / "turned.csv", index=False)
    desk.run("discover x.npy --out run")
    desk.run("predict run plain.csv --out new.csv")
    assert column(desk, file="new.csv") == column(desk)
    assert "by their numbers or in" in desk.run("predict run turned.csv --out n.csv", 1).stderr
    desk.run("discover turned.csv --out turned")
    assert "or of their numbers" in desk.run("predict turned x.npy --out n.csv", 1).stderr


@pytest.mark.parametrize("name", ["prob_{}", "logit{}", "class_score_{}", "c{}", "list"])
def test_scores_beside_texts_are_not_searched(desk, texts, tiny_bert, name):
    scores = np.random.default_rng(0).dirichlet(np.ones(10), ROWS)
    if name == "list":
        texts["output"] = scores.tolist()
    else:
        texts[[name.format(at) for at in range(10)]] = scores
    texts.assign(label=LABELS).to_csv(desk / "t.csv", index=False)
    assert 'texts in the column "text"' in said_offline(desk, "t.csv")


def said_offline(desk, table):
    """What the command says before it looks for its default model."""
    empty = str(desk / "no models")
    return desk.run(f"discover {table} --out run", 1, HF_HUB_OFFLINE="1", HF_HOME=empty).stderr


@pytest.mark.parametrize(
    ("text", "numbers"), [("text", [f"m{at}" for at in range(10)]), ("comment", list("abcde"))]
)
def test_texts_or_numbers_that_are_as_likely_are_refused_with_both(desk, texts, text, numbers):
    table = texts.set_axis([text], axis=1)
    table[numbers] = np.random.default_rng(0).normal(size=(ROWS, len(numbers)))
    table.to_csv(desk / "t.csv", index=False)
    message = desk.run("discover t.csv --out run", 1).stderr
    words = (f'"{text}"', f'"{numbers[0]}"', "--text-column", "--feature-columns")
    assert all(it in message for it in words)
    desk.run(f"discover t.csv --feature-columns {','.join(numbers)} --out run")


@pytest.mark.parametrize(
    ("name", "ids"),
    [
        ("ticket", [f"T-{at:05}" for at in range(ROWS)]),
        ("sku", range(70_000, 700_000, 5250)),
        ("n", range(5, 5 + ROWS)),
        ("Ref", [f"{at * 7919:x} b" for at in range(ROWS)]),
    ],
)
def test_values_that_all_differ_are_the_ids_and_never_the_labels(desk, texts, tiny_bert, name, ids):
    texts.assign(**{name: ids}).to_csv(desk / "t.csv", index=False)
    said = desk.run(f"discover t.csv --backbone {tiny_bert} --out run").stderr
    assert f'ids from the column "{name}"' in said and "one class" in said
    assert column(desk, "item") == list(map(str, ids)) and len(set(column(desk, "label"))) == 1


def test_an_array_needs_no_labels_and_takes_the_ids_beside_them(desk, frame):
    np.save(desk / "x.npy", frame.drop(columns="label"))
    desk.run("discover x.npy --out alone")
    assert_kinds(column(desk, file="alone/assignments.csv"))
    ids = [f"k{at}" for at in range(ROWS)]
    desk.table("labels.csv", ["id", "label"], *zip(ids, LABELS, strict=True))
    desk.table("truth.csv", ["item", "truth"], *list(enumerate(KINDS))[::-1])
    desk.run("discover x.npy --labels labels.csv --truth truth.csv --out run")
    desk.run("predict run x.npy --labels labels.csv --out new.csv")
    assert column(desk, "item") == column(desk, "item", "new.csv") == ids
    assert sorted(desk.json("run/report.json")["listed"]["ids"]) == sorted(ids)
    assert desk.json("run/metrics.json")["fine"]["masked_match"] == 1


def test_a_repeated_id_is_named_and_no_join_by_row_hides_it(desk, frame):
    frame["id"] = [f"k{at}" for at in [*range(ROWS - 1), 17]]
    frame.to_csv(desk / "t.csv", index=False)
    assert '"k17" again' in desk.run("discover t.csv --out run").stderr
    frame[["id", "label"]][::-1].to_csv(desk / "labels.csv", index=False)
    assert "another order" in desk.run("discover t.csv --labels labels.csv --out r", 1).stderr


@pytest.mark.parametrize("kind", [bool, np.int8, np.uint8, np.float16])
def test_vectors_of_any_type_in_cells_are_the_array(desk, frame, kind):
    x = frame.drop(columns="label").to_numpy()
    x = (x > 1.5 if kind is bool else 4 * x + 30).astype(kind)
    expected = gsmax.Discoverer().fit(x, LABELS).labels_
    cells = pd.DataFrame({"v": list(x), "label": LABELS})
    for given in (cells, cells.assign(v=x.tolist())):
        assert (gsmax.Discoverer().fit(given, "label").labels_ == expected).all()
    cells.to_parquet(desk / "t.parquet")
    desk.run("discover t.parquet --out run")
    assert column(desk) == list(map(str, expected))


@pytest.mark.parametrize("name", ["x.npy", "t.csv", "t.parquet", "lists.parquet", "t.jsonl"])
def test_rows_of_nan_are_skipped_and_counted(desk, frame, name):
    frame.iloc[[3, 50], :16] = np.nan
    np.save(desk / "x.npy", frame.drop(columns="label"))
    np.save(desk / "y.npy", LABELS)
    frame.to_csv(desk / "t.csv", index=False)
    frame.to_parquet(desk / "t.parquet")
    lists = pd.DataFrame({"embedding": np.load(desk / "x.npy").tolist()})
    lists.to_parquet(desk / "lists.parquet")
    lists.to_json(desk / "t.jsonl", orient="records", lines=True)
    assert "NaN: 3, 50" in desk.run(f"discover {name} --labels y.npy --out run").stderr
    assert desk.json("run/metrics.json")["skipped"] == 2
    assert_kinds(column(desk), np.delete(KINDS, [3, 50]))
    assert "2 skipped" in desk.run(f"predict run {name} --out new.csv").stdout
    for key in ("item", "subclass"):
        assert column(desk, key, "new.csv") == column(desk, key)
    with pytest.warns(UserWarning, match="NaN: 3, 50"):
        found = gsmax.discover(np.load(desk / "x.npy"), LABELS)
    assert np.flatnonzero(found.subclass < 0).tolist() == [3, 50]


@pytest.mark.parametrize("name", ["t.parquet", "t.csv", "t.jsonl"])
def test_an_item_has_one_class(desk, frame, name):
    def save(labels):
        table = frame.assign(label=labels)
        table.to_parquet(desk / "t.parquet")
        table.to_csv(desk / "t.csv", index=False)
        table.to_json(desk / "t.jsonl", orient="records", lines=True)

    save([["fish", "tree"][:: 1 - 2 * (at % 2)] for at in range(ROWS)])
    for line in (f"discover {name}", f"discover t.csv --labels {name}"):
        assert "an item has one class" in desk.run(f"{line} --out run", 1).stderr
    save([[it] for it in LABELS.tolist()])
    desk.run(f"discover {name} --out run")
    assert column(desk, "label") == LABELS.tolist()


@pytest.mark.parametrize(
    ("labels", "words"),
    [
        (["fish", "tree", "NA"], '"NA" is taken as a class; if it means that an item has no label'),
        ([0, 1, 2, -1], '"-1" is taken as a class'),
        ([0, 1, "NA"], '"NA" among numbers is taken as no label; if it is a class'),
        ([1, -1], None),
    ],
)
def test_a_label_that_may_be_none_is_named(desk, frame, labels, words):
    frame.assign(label=labels * (ROWS // len(labels))).to_csv(desk / "t.csv", index=False)
    said = desk.run("discover t.csv --out run").stderr
    assert words in said if words else "is taken as" not in said


def test_a_column_of_labels_that_all_differ_is_refused_unless_there_are_none(desk, frame):
    frame.assign(label=np.linspace(0, 1, ROWS)).to_csv(desk / "t.csv", index=False)
    assert "a class of its own" in desk.run("discover t.csv --out run", 1).stderr
    desk.run("discover t.csv --label-column none --out run")
    assert_kinds(column(desk))


def test_texts_in_every_packing_are_the_same(desk, texts, tiny_bert):
    texts.loc[[5, 9], "text"] = ['"never closed', '"so" she said']
    texts["label"] = LABELS
    texts.to_csv(desk / "t.csv", index=False)
    texts.to_csv(desk / "t.csv.gz", index=False)
    texts.to_json(desk / "t.jsonl.gz", orient="records", lines=True)
    texts.to_excel(desk / "t.xlsx", index=False, startrow=2, startcol=1)
    rows = [list(texts), *texts.to_numpy()]
    (desk / "t.tsv").write_text("".join("\t".join(row) + "\n" for row in rows))
    unmarked = pa.array([it.encode() for it in texts["text"]], pa.binary())
    pq.write_table(pa.table({"text": unmarked}), desk / "t.parquet")
    expected, _ = desk.embed(f"t.csv --backbone {tiny_bert}")
    for name in ("t.csv.gz", "t.jsonl.gz", "t.xlsx", "t.tsv", "t.parquet"):
        assert (desk.embed(f"{name} --backbone {tiny_bert}")[0] == expected).all(), name


@pytest.mark.parametrize(
    ("name", "words"), [("t.csv.gz", "t.csv.gz"), ("t.xlsx", "damaged"), ("t.csv.xz", "unpack")]
)
def test_a_packed_table_that_cannot_be_read_says_why(desk, frame, name, words):
    (frame.to_excel if name == "t.xlsx" else frame.to_csv)(desk / name)
    (desk / name).write_bytes((desk / name).read_bytes()[:2000])
    message = desk.run(f"discover {name} --out run", 1).stderr
    assert words in message and "UTF-8" not in message


def test_a_packed_table_past_the_limit_is_refused(desk):
    (desk / "t.csv.gz").write_bytes(gzip.compress(b"a,b\n" * (1 << 22), 1) * 130)
    assert "over the limit" in desk.run("discover t.csv.gz --out run", 1).stderr


@pytest.mark.parametrize("negative", ["({:.4f})", "\u2212{:.4f}"])
def test_an_embedding_keeps_the_signs_that_a_spreadsheet_shows(desk, negative):
    desk.embeddings({"fish": [30, 20]})
    numbers = pd.DataFrame(np.load(desk / "x.npy")).add_prefix("x").assign(label="fish")
    forms = {
        "a": "{:.4f}".format,
        "b": lambda it: (negative if it < 0 else "{:.4f}").format(abs(it)),
    }
    for run, form in forms.items():
        numbers.to_csv(desk / "t.csv", index=False, float_format=form)
        desk.run(f"discover t.csv --out {run}")
    assert desk.rows("a/assignments.csv") == desk.rows("b/assignments.csv")


def test_other_sheets_are_named(desk, frame):
    with pd.ExcelWriter(desk / "t.xlsx") as book:
        pd.DataFrame({"Exported on Monday": []}).to_excel(book, sheet_name="Notes", index=False)
        for sheet in ("May", "June"):
            frame.to_excel(book, sheet_name=sheet, index=False)
    said = desk.run("discover t.xlsx --out run").stderr
    assert 'only the sheet "May" is read, and not ["Notes", "June"]' in said


@pytest.mark.parametrize("word", ["NaN", "Infinity", "-Infinity"])
def test_what_python_writes_beyond_json_is_named(desk, word):
    (desk / "t.jsonl").write_text('{"é": 1, "b": 2}\n{"é": 2, "b": ' + word + "}\n", "utf-8")
    said = desk.run("discover t.jsonl --out run", 1).stderr
    assert "line 2" in said and f"JSON has no {word.lstrip('-')}, so write null" in said


def test_a_folder_of_parquet_is_read_as_pyarrow_reads_it(desk, frame):
    (desk / "t/_temporary/0").mkdir(parents=True)
    days = [None if at > 100 else datetime.date(2024, 1, 1 + at % 28) for at in range(ROWS)]
    table = pa.Table.from_pandas(frame).append_column("day", pa.array(days))
    exact = [decimal.Decimal(f"{it:.4f}") for it in frame["x3"]]
    table = table.set_column(3, "x3", pa.array(exact, pa.decimal128(20, 4)))
    strict = pa.schema([it.with_nullable(False) for it in table.schema])
    pq.write_table(table[:60].cast(strict), desk / "t/0.parquet")
    pq.write_table(table[60:].select(table.column_names[::-1]), desk / "t/1.parquet")
    shutil.copy(desk / "t/0.parquet", desk / "t/_temporary/0")
    frame.to_csv(desk / "t.csv", index=False)
    desk.run("discover t --out run")
    desk.run("discover t.csv --out plain")
    assert column(desk, "ground") == column(desk, "ground", "plain/assignments.csv")
    assert pq.read_table(desk / "run/assignments.parquet")["day"].to_pylist() == days


def test_metadata_in_parquet_labels_the_pictures(desk, tiny_resnet):
    desk.photos(["."], each=4)
    labels = {"file_name": [f"{at:02}.png" for at in (3, 2, 1, 0)], "label": list("aabb")}
    pd.DataFrame(labels).to_parquet(desk / "photos/metadata.parquet")
    desk.run(f"discover photos --backbone {tiny_resnet} --pixels 32 --out run")
    assert column(desk, "label") == list("bbaa")


def test_a_run_is_never_written_among_the_items(desk, tiny_resnet):
    desk.photos(each=3)
    line = f"discover photos --backbone {tiny_resnet} --pixels 32 --out"
    for out in ("photos/down", "photos/down/run", "photos", "photos/across/../down"):
        assert "inside the input" in desk.run(f"{line} {out}", 1).stderr
    desk.run(f"{line} photos/run")
    # A run that lies in a class's folder hides none of its pictures.
    shutil.copytree(desk / "photos/run", desk / "photos/down", dirs_exist_ok=True)
    desk.run(f"{line} run")
    assert column(desk, "label") == ["across"] * 3 + ["down"] * 3


def test_a_search_goes_on_with_the_run_s_columns_and_classes(desk, frame):
    frame = frame.rename(columns={"label": "queue"}).assign(site=list("abc") * (ROWS // 3))
    frame.to_csv(desk / "t.csv", index=False)
    frame.drop(columns="queue").to_csv(desk / "bare.csv", index=False)
    desk.run("discover t.csv --label-column queue --out run")
    for name, labels in (("t", LABELS.tolist()), ("bare", [""] * ROWS)):
        desk.run(f"discover {name}.csv --from run --out {name}")
        assert column(desk, file=f"{name}/assignments.csv") == column(desk)
        assert column(desk, "label", f"{name}/assignments.csv") == labels
        assert [it["name"] for it in desk.json(f"{name}/metrics.json")["classes"]] == [
            "fish",
            "tree",
        ]


@pytest.mark.parametrize("suffix", ["png", "tif", "webp"])
def test_a_colour_profile_is_applied(desk, tiny_resnet, suffix):
    srgb = ImageCms.ImageCmsProfile(ImageCms.createProfile("sRGB")).tobytes()
    swapped = srgb.replace(b"rXYZ", b"????").replace(b"bXYZ", b"rXYZ").replace(b"????", b"bXYZ")
    pixels = np.random.default_rng(0).integers(60, [250, 200, 120], (32, 32, 3)).astype(np.uint8)
    (desk / "photos").mkdir()
    forms = [(pixels, None), (pixels, srgb), (pixels[..., ::-1], swapped), (pixels, swapped)]
    for at, (own, profile) in enumerate(forms):
        Image.fromarray(own).save(
            desk / f"photos/{at}.{suffix}", icc_profile=profile, lossless=True
        )
    plain, *others = desk.embed(f"photos --backbone {tiny_resnet} --pixels 32")[0]
    same, converted, wrong = (np.linalg.norm(it - plain) for it in others)
    assert same == 0 and converted < wrong / 20


def test_every_warning_reaches_the_terminal_python_the_metrics_and_the_page(
    desk, texts, tiny_bert, report
):
    texts.loc[7, "text"] = "x " * 9000
    texts = texts.assign(
        label=["fish", "FISH", "tree", "NA"] * (ROWS // 4), id=[*range(ROWS - 1), 3]
    )
    texts.loc[30:60, "text"] = "ไทย"
    texts.to_csv(desk / "t.csv", index=False)
    done = desk.run(f"discover t.csv --backbone {tiny_bert} --out run")
    with pytest.warns(UserWarning) as caught:
        model = gsmax.Discoverer(backbone=tiny_bert).fit(texts, "label")
    places = [
        done.stderr + done.stdout,
        "\n".join(str(it.message) for it in caught),
        json.dumps(desk.json("run/metrics.json")["warnings"]).replace('\\"', '"'),
        report().inner_text("#warnings"),
    ]
    for words in (
        "were cut",
        "as one class",
        '"NA" is taken',
        '"3" again',
        "unknown tokens",
        "copies",
    ):
        assert all(words in place for place in places), words
    assert model.choices_[1] == desk.json("run/metrics.json")["choices"][1]
