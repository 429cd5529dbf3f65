"""Texts as the input of `discover`, `predict` and `embed`."""

import json
import shutil

import numpy as np
import pytest


def requests(count=80):
    """Rows of a text, a queue and a topic. Each topic has letters of its own."""
    random, alphabets = np.random.default_rng(0), ["abc", "hij", "opq", "xyz"]
    for item in range(count):
        words = ("".join(random.choice(list(alphabets[item % 4]), 5)) for _ in range(6))
        yield [" ".join(words), f"queue {item % 2}", alphabets[item % 4]]


def test_a_table_from_search_to_prediction(desk, tiny_bert):
    desk.table("t.csv", ["ticket", "queue", "topic"], *requests())
    shutil.copytree(tiny_bert, desk / "model")
    line = "discover t.csv --backbone model --subclasses 2 --out run"
    assert "--label-column" in desk.run(f"{line} --text-column ticket", 1).stderr
    message = desk.run(f"{line} --text-column ticket --label-column team", 1).stderr
    assert '"team"' in message and '"queue"' in message

    done = desk.run(f"{line} --text-column ticket --label-column queue --truth-column topic")
    metrics = desk.json("run/metrics.json")
    assert metrics["fine"]["masked_match"] == 1
    assert metrics["classes"][0]["subclasses"][0]["typical_text"] in done.stdout
    assert [it["item"] for it in desk.rows()] == list(map(str, range(80)))
    desk.run("train run/recipe.toml --data t.csv --out again")
    assert desk.rows("again/assignments.csv") == desk.rows()

    shutil.rmtree(desk / "model")
    desk.table("rival.csv", ["text", "ticket", "a", "b"], *(["-", *it] for it in requests()))
    desk.table("renamed.csv", ["text"], *(it[:1] for it in requests()))
    for table in ("t.csv", "rival.csv", "renamed.csv"):
        desk.run(f"predict run {table} --out new.csv", GSMAX_CACHE_MB="0")
        assert [it["subclass"] for it in desk.rows("new.csv")] == [
            it["subclass"] for it in desk.rows()
        ]
    desk.photos(each=1)
    assert "made from texts" in desk.run("predict run photos --out other.csv", 1).stderr


def test_every_form_of_the_same_texts_gives_the_same_features(desk, tiny_bert):
    texts = ["see photo.jpg", 'first line\nsecond, "quoted" line', "", "שלום 😀", "x " * 5_000_000]
    desk.table("clean.csv", ["label", "text"], *(["a", it] for it in texts))
    desk.table("alone.csv", ["Sentence"], *([it] for it in texts))
    desk.table("unnamed.csv", ["what they wrote", "label"], *([it, "a"] for it in texts))
    (desk / "t.jsonl").write_text("".join(json.dumps({"text": it}) + "\n" for it in texts))
    (desk / "folder/a").mkdir(parents=True)
    for item, text in enumerate(texts):
        encoding = ("utf-8", "utf-16", "utf-8-sig")[item % 3]
        (desk / f"folder/a/{item}.txt").write_text(text + "\n", encoding, newline="\r\n")
    desk.table("paths.csv", ["file"], *([f"folder/a/{it}.txt"] for it in range(5)))

    clean, _ = desk.embed(f"clean.csv --backbone {tiny_bert}")
    assert clean.dtype == np.float32 and clean.shape == (5, 64) and np.isfinite(clean).all()
    for name in ("clean.csv", "alone.csv", "unnamed.csv", "t.jsonl", "folder", "paths.csv"):
        found, progress = desk.embed(f"{name} --backbone {tiny_bert}")
        assert (found == clean).all(), name
        assert progress.count("were cut") == 1 and "1 of the texts were cut" in progress


def test_class_folders_of_texts(desk, tiny_bert):
    for item, (text, queue, _) in enumerate(requests(40)):
        (desk / "notes" / queue).mkdir(parents=True, exist_ok=True)
        (desk / "notes" / queue / f"{item}.txt").write_text(text)
    (desk / "notes/queue 0/logo.png").touch()
    (desk / "notes/queue 0/latin.txt").write_bytes(b"caf\xe9")
    progress = desk.run(f"discover notes --backbone {tiny_bert} --out run").stderr
    assert "2 classes" in progress and "latin.txt: it is not UTF-8" in progress
    assert (
        desk.rows()[0]["item"] == "queue 0/0.txt" and desk.json("run/metrics.json")["skipped"] == 1
    )


@pytest.mark.parametrize("key", ["id", "text"])
def test_labels_in_another_order_are_joined_by_id_or_by_text(desk, tiny_bert, key):
    rows = [[f"T{item}", text, queue] for item, (text, queue, _) in enumerate(requests(6))]
    desk.table("t.csv", ["id", "text"], *(it[:2] for it in rows))
    desk.table("labels.csv", [key, "label"], *([it[key == "text"], it[2]] for it in rows[::-1]))
    desk.run(f"discover t.csv --labels labels.csv --backbone {tiny_bert} --out run")
    assert [[it["item"], it["label"]] for it in desk.rows()] == [it[::2] for it in rows]


@pytest.mark.parametrize(
    ("table", "flags", "words"),
    [
        ("title,body,label\na b,c d,x", "", "2 columns could hold the texts"),
        ('text,label\n"open,x\nsay "hi" now,y', "", "line 2 is never closed"),
        ('text\tlabel\n"open\tx\nno label\nmore\ty', "", "line 2 is never closed"),
        ("title,story,label\nMr,it broke again,x", "", "2 columns could hold the texts"),
        ("made,word,label\n2024-01-01 10:08,card,x", "", "no column plainly"),
        (
            "tweet,kind\nit broke,complaint\nhow to pay,question",
            "",
            'first row is ["tweet", "kind"]',
        ),
        (
            "tweet,kind\nit broke,a\nsee error.png,b\nit works,a",
            "",
            'first row is ["tweet", "kind"]',
        ),
        ("tweet,kind\nit broke,a\nlook here,photo\nit works,a", "", "--text-column"),
        ("text,label,avatar\nhi,x,me.jpg", "", "--text-column"),
        ('{"text": {"0": "a"}, "label": {"0": "x"}}', "", 'orient="records"'),
        ("text,label\na,x", "--label-column text --text-column text", "the items themselves"),
        ("text,label\n", "", "no rows"),
        ("text,label\na,x", "--pixels 64", "--pixels applies to images"),
        ("text,label\na,x", "--backbone none", "holds texts"),
    ],
)
def test_a_doubt_is_named(desk, table, flags, words):
    (desk / "t.csv").write_text(table)
    assert words in desk.run(f"discover t.csv {flags} --out run", 1).stderr


@pytest.mark.parametrize(
    ("table", "flags"),
    [
        ("text,label\nhi; you,a\n,\nok; bye,b\n,\n", ""),
        ('text\nhi; you\n""\nok; bye\n', ""),
        ('Tickets\ntext\n"hi; you"\n""\n"ok; bye"\n', "--text-column text"),
        ("text,label\nhi; you,a\n,a\ntext,label\nok; bye,b\n", ""),
        ('Category;Support\nid;Text;day\n1;"hi; you";3\n2;;3\n3;"ok; bye";4', "--text-column Text"),
        ("label,story,comment\na,hi; you,\na,,\nb,ok; bye,", ""),
    ],
)
def test_each_row_of_a_table_keeps_its_place(desk, tiny_bert, table, flags):
    desk.table("clean.csv", ["text"], ["hi; you"], [""], ["ok; bye"])
    (desk / "t.csv").write_text(table)
    found, progress = desk.embed(f"t.csv {flags} --backbone {tiny_bert}")
    assert "3 texts from the column" in progress
    assert (found == desk.embed(f"clean.csv --backbone {tiny_bert}")[0]).all()
