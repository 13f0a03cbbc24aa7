import json
import math

import pytest
from click.testing import CliRunner
from scipy.stats import pearsonr

from chanviz.cli import main
from chanviz.lessons import LESSONS
from chanviz.paths import ASSETS


def compute(*arguments):
    return CliRunner().invoke(main, ["compute", *map(str, arguments)], catch_exceptions=False)


@pytest.mark.parametrize("name", LESSONS)
def test_every_lesson_prints_json(name):
    assert len(json.loads(compute(name).stdout)) > 3


def test_a_link_and_settings_that_override_it():
    link = "http://127.0.0.1:8501/dirichlet?counts=3%2C1%2C6&alpha=0.5"
    assert json.loads(compute(link).stdout)["posterior_alpha"] == [3.5, 1.5, 6.5]
    numbers = json.loads(compute(link, "--set", "alpha=1").stdout)
    assert numbers["log_evidence"] == pytest.approx(-math.log(66))


def test_a_link_to_a_tours_stop_means_its_scene():
    assert json.loads(compute("dirichlet?tour=3").stdout)["posterior_alpha"] == [4, 5, 1]


def test_a_number_that_does_not_exist_is_null():
    numbers = json.loads(
        compute("segmentation", "--set", "thresholds=0,0", "--set", "method=otsu").stdout
    )
    assert numbers["region_means"][:2] == [None, None]


def test_data_from_a_file():
    camera = ASSETS / "images" / "camera.png"
    numbers = json.loads(compute("segmentation", "--data", camera, "--set", "method=otsu").stdout)
    assert numbers["thresholds"] == [87, 176]


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (["triangle"], "scene must be one of simplex, dirichlet"),
        (["dirichlet", "--set", "counts=3,-1"], "counts must be 2 to 20 whole numbers from 0"),
        (["dirichlet", "--set", "alpha"], "NAME=VALUE"),
        (["boundaries", "--set", "cov_a=1,1,1"], "cov_a must be a covariance that is not singular"),
        (["boundaries?data=upload-0123456789abcdef"], "give it with --data"),
        (["bayes-rule", "--data", __file__], "takes no file as data"),
        (["segmentation", "--data", __file__], "not a PNG"),
        (["copula", "--header", "0"], "given with --data"),
        (["copula", "--data", __file__, "--separator", "dash"], "one of comma, semicolon"),
    ],
)
def test_bad_input_is_explained(arguments, message):
    result = compute(*arguments)
    assert (result.exit_code, result.stdout) == (1, "")
    assert message in result.stderr


@pytest.mark.parametrize(
    ("text", "options"),
    [
        ("a;b\n1,000;2,000\n3,500;1,000\n2,000;4,000\n", "--decimal comma"),
        ("a;b\n1,000;2,000\n3,500;1,000\n2,000;4,000\n", "--separator ; --decimal ,"),
        ("2020|2021\n1|2\n3.5|1\n2|4\n", "--separator bar --header 1"),
        ("7 7\n8 9\n1 2\n3.5 1\n2 4\n", "--separator space --header 2"),
        ("1\t2\n3.5\t1\n2\t4\n", "--separator tab --header 0 --decimal point"),
    ],
)
def test_the_user_settles_how_a_table_is_read(text, options, tmp_path):
    (tmp_path / "t.txt").write_text(text)
    result = compute("copula", "--data", tmp_path / "t.txt", *options.split())
    expected = pearsonr([1, 3.5, 2], [2, 1, 4]).statistic
    assert json.loads(result.stdout)["pearson"] == pytest.approx(expected)


def test_rows_left_out_are_counted_beside_the_result(tmp_path):
    (tmp_path / "t.csv").write_text("a,b\n1,2\n3,\n2,4\n5,1\n,7\n")
    for command in (["compute"], ["render", "--out", str(tmp_path / "a.html")]):
        result = CliRunner().invoke(main, [*command, "copula", "--data", str(tmp_path / "t.csv")])
        assert "2 rows left out" in result.stderr
