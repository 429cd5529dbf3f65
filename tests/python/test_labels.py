"""What the command says about labels, and the tables that it refuses."""

import resource
import subprocess

import numpy as np

DISCOVER = "discover x.npy --labels labels.txt --out run"


def test_one_line_says_how_the_labels_were_joined_and_what_they_are(desk, tiny_resnet):
    (desk / "labels.txt").write_text("path,label\na.jpg,fish\nb.jpg,FISH\nc.jpg,owl\nd.jpg,\n")
    np.save(desk / "x.npy", np.eye(4).reshape(4, 4, 1, 1))
    assert desk.run(DISCOVER).stderr.splitlines()[:2] == [
        "labels from labels.txt, joined by row; 2 classes: fish (2), owl (1); 1 without a label",
        'warning: taken as one class: "fish" and "FISH"',
    ]
    assert [row["label"] for row in desk.rows()] == ["fish", "fish", "owl", ""]

    desk.photos(classes=["."], each=3)
    (desk / "t.csv").write_text("id,label\n2,dog\n0,cat\n1,cat\n")
    line = f"discover photos --labels t.csv --backbone {tiny_resnet} --pixels 32 --out other"
    said = 'labels from t.csv, joined by its column "id"; 2 classes: cat (2), dog (1)'
    assert desk.run(line).stderr.splitlines()[0] == said


def test_the_same_warning_for_many_classes_is_given_once(desk):
    desk.embeddings({f"class {at}": [2] for at in range(200)})
    done = desk.run(DISCOVER)
    (warning,) = [line for line in (done.stdout + done.stderr).splitlines() if "warning" in line]
    assert "200 classes" in warning and "too few distinct items" in warning


def test_a_recipe_s_count_is_read_as_people_type_it(desk):
    desk.embeddings({"a": [40, 40]})
    line = "train recipe.toml --data x.npy --out run --overwrite"
    for count, neurons in (('"AUTO"', 2), ('"3"', 3), ("[4]", 4), ('"many"', None), ("0", None)):
        recipe = f'version = 1\n[discover]\nlabels = "labels.txt"\nsubclasses = {count}\n'
        (desk / "recipe.toml").write_text(recipe)
        if neurons:
            assert f"Sub-classes: {neurons}." in desk.run(line).stdout
        else:
            assert "expected auto or a count" in desk.run(line, 1).stderr


def test_a_table_past_the_limit_is_refused_within_2_gb(desk):
    desk.embeddings({"a": [2]})
    with (desk / "big.csv").open("w") as file:
        file.write("path,label\r\nlast.jpg,cat\r\n")
        file.writelines(["photos/animals/00000001.jpg,cat\r\n" * 1_000_000] * 20)
    for line in ("discover big.csv", "discover x.npy --labels big.csv"):
        done = subprocess.run(
            [desk.binary, *line.split(), "--out", "run", "--device", "cpu", "--threads", "2"],
            cwd=desk.path,
            preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_AS, (2 * 10**9,) * 2),
            capture_output=True,
            text=True,
            check=False,
        )
        assert "big.csv: it holds more items than the limit of 20000000" in done.stderr
    (desk / "big.csv").unlink()
