"""Texts in other languages, long ones, shared passages and HTML."""

import shutil

import numpy as np
import pytest
from sklearn.metrics import adjusted_rand_score

import gsmax
import hub_models

KINDS = np.arange(48) % 4
NOTICE = " ".join(f"notice {at} of the firm" for at in range(40))

REQUESTS = {
    "Thai": ["ยอดเงินในบัญชีเหลือเท่าไหร่", "ฉันทำบัตรเครดิตหาย", "พรุ่งนี้ฝนจะตกไหม"],
    "Mandarin": ["我的账户里还有多少钱", "我的信用卡丢了", "明天会下雨吗"],
    "Arabic": ["كم بقي في حسابي", "لقد فقدت بطاقتي الائتمانية", "هل ستمطر غدا في المدينة"],
    "Russian": ["сколько денег осталось на моём счёте", "я потерял свою карту", "будет ли дождь"],
    "German": ["wie viel Geld ist auf meinem Konto", "ich habe meine Karte verloren", "regnet es"],
    "Spanish": ["cuánto dinero queda en mi cuenta", "he perdido mi tarjeta", "va a llover mañana"],
    "English": [
        "what is my balance",
        "i lost my card",
        "will it rain",
        "play jazz",
        "set an alarm",
    ],
}


def messages(words=6):
    random, alphabets = np.random.default_rng(0), ["abc", "hij", "opq", "xyz"]
    word = lambda kind: "".join(random.choice(list(alphabets[kind]), 5))  # noqa: E731
    return [" ".join(word(kind) for _ in range(words)) for kind in KINDS]


def write(desk, texts, name="t.csv"):
    desk.table(name, ["text"], *([it] for it in texts))


@pytest.mark.parametrize("language", REQUESTS)
@pytest.mark.parametrize("english", [0, 2])
def test_the_language_chooses_the_backbone(desk, tiny_bert, language, english):
    """The cache holds a stand-in under each model's name."""
    for name in ("all-MiniLM-L6-v2", "paraphrase-multilingual-MiniLM-L12-v2"):
        folder = desk / f"hub/models--sentence-transformers--{name}"
        shutil.copytree(tiny_bert, folder / "snapshots/0")
        (folder / "refs").mkdir()
        (folder / "refs/main").write_text("0")
    requests = REQUESTS[language] + REQUESTS["English"] * english
    write(desk, [f"{it} {at}" for at in range(8) for it in requests])
    offline = {"HF_HUB_CACHE": str(desk / "hub"), "HF_HUB_OFFLINE": "1"}
    said = desk.run("discover t.csv --out run", **offline).stderr
    is_foreign = language != "English"
    assert ("multilingual" in (desk / "run/recipe.toml").read_text()) == is_foreign
    assert (f"mostly in {language}, so the backbone is multilingual" in said) == is_foreign
    said = desk.run("discover t.csv --backbone minilm --out named", **offline).stderr
    assert ("which minilm does not read" in said) == is_foreign
    assert "multilingual" not in (desk / "named/recipe.toml").read_text()


def test_a_long_text_is_the_mean_of_its_pieces(desk, tiny_bert):
    """A piece has room for 58 letters."""
    pieces = [" ".join(it * 50) for it in ("a", "m", "z")]
    write(desk, [" ".join(pieces), " ".join([*pieces[:2], pieces[0]])])
    (whole, other), said = desk.embed(f"t.csv --backbone {tiny_bert} --precision f32")
    mean = hub_models.text_features(tiny_bert, pieces, 60, unit=False).mean(0)
    np.testing.assert_allclose(whole, mean / np.linalg.norm(mean), atol=1e-4)
    assert whole @ other < 0.999 and "warning" not in said


@pytest.mark.parametrize(
    "dressed",
    [
        lambda at, text: f"{NOTICE} {text}",
        lambda at, text: f"{text}\n\n{NOTICE.replace('firm ', 'firm' + chr(10))}",
        lambda at, text: f"{NOTICE} {text}" if at % 3 else text,
        lambda at, text: f"{NOTICE} {text} {NOTICE[::-1]}",
        lambda at, text: f"<html><style>{'p{margin:0}' * 99}</style><p>{text}</p>{NOTICE}<br>",
    ],
)
def test_a_shared_passage_decides_nothing(desk, tiny_bert, dressed):
    texts = [dressed(at, it) for at, it in enumerate(messages())]
    write(desk, texts)
    write(desk, messages(), "plain.csv")
    write(desk, texts[4:5], "one.csv")
    line = f"discover t.csv --backbone {tiny_bert} --tune off --out run"
    assert "is left out" in desk.run(line).stderr
    plain, _ = desk.embed(f"plain.csv --backbone {tiny_bert}")
    assert (np.load(desk / "run/features.npy") == plain).all()
    assert adjusted_rand_score(KINDS, [row["subclass"] for row in desk.rows()]) == 1
    desk.run("predict run one.csv --out new.csv")
    assert desk.rows("new.csv")[0]["ground"] == desk.rows()[4]["ground"]
    assert "share a passage" in desk.embed(f"t.csv --backbone {tiny_bert}")[1]


def test_html_is_read_as_its_text(desk, tiny_bert):
    head = "<!DOCTYPE html><html><head><style>.a{color:red}</style></head>"
    pages = [f"{head}<body><div class=a>{it.replace(' ', '&#32;')}</div>" for it in messages()]
    write(desk, pages)
    (desk / "pages").mkdir()
    for at, page in enumerate(pages):
        (desk / f"pages/{at:02}.html").write_text(page)
    expected = gsmax.embed(messages(), tiny_bert, device="cpu")
    for name in ("t.csv", "pages"):
        assert (desk.embed(f"{name} --backbone {tiny_bert}")[0] == expected).all()


@pytest.mark.parametrize(
    ("frame", "nouns"),
    [
        ("我的{}今天坏了，请尽快处理", ["打印机", "洗衣机"]),  # noqa: RUF001
        ("私の{}が壊れました。", ["プリンター", "洗濯機"]),
        ("{}ของฉันเสียวันนี้", ["เครื่องพิมพ์", "ตู้เย็น"]),
    ],
)
def test_words_are_found_without_spaces(desk, frame, nouns):
    x = np.random.default_rng(0).normal(size=(48, 8)) + 9 * np.eye(8)[KINDS % 2]
    rows = ([frame.format(nouns[kind % 2]), it.tolist()] for kind, it in zip(KINDS, x, strict=True))
    desk.table("t.csv", ["text", "embedding"], *rows)
    desk.run("discover t.csv --out run")
    assert [row["name"] for row in desk.rows()[:2]] == nouns
