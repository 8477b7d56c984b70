"""course.toml as people type it."""

import pytest

from svmlab_grader.course import Course
from svmlab_grader.errors import UserError

ZONE = 'timezone = "Europe/London"\n'


@pytest.mark.parametrize(
    ("text", "words"),
    [
        (ZONE + "[due]\n04_dual_qp = 2027-02-01 11pm", ["line 4", "2027-02-01 11pm", "= 2027-02-01 23:59:00"]),
        (ZONE + "[due]\n4 = 2027-02-01 23:59:00", ["no lesson 4", "04_dual_qp"]),
        (ZONE + "[due]\n04_dual_qp = 2027-02-01", ["time of day", "23:59:00"]),
        (ZONE + "[extensions]\njane.doe.04_dual_qp = 2027-02-01 23:59:00", ['"jane.doe".04_dual_qp']),
        (ZONE + "[extensions]\nJane Doe.04_dual_qp = 2027-02-01 23:59:00", ["Jane Doe", '"jane.doe".04_dual_qp']),
        ("timezone = Europe/London", ['"Europe/London"']),
        ('[limits]\nroster = "roster.csv"', ["roster belongs at the top"]),
        ("[due]\n" + ZONE, ["timezone belongs at the top"]),
        ("seconds = 3", ["seconds belongs under [limits]"]),
        ("[limits]\nsecnds = 3", ["Did you mean seconds?"]),
        ("[limits]\nnotebook_seconds = inf", ["notebook_seconds", "finite"]),
        ("[late]\nsteps = [{ after_hours = 0, penalty = 10 }]", ["penalty = 0.5"]),
        ("[partial_credit]\nno_equality_constraint = 0.5", ["fit_dual.no_equality_constraint"]),
    ],
)
def test_a_slip_gets_one_line_with_its_cause_and_the_way_out(tmp_path, text, words):
    (tmp_path / "lessons/04_dual_qp").mkdir(parents=True)
    (tmp_path / "lessons/04_dual_qp/lesson.md").touch()
    (tmp_path / "course.toml").write_text(f'seed = "a"\n{text}\n', encoding="utf-8")
    with pytest.raises(UserError) as raised:
        Course.open(tmp_path)
    assert "\n" not in str(raised.value)
    assert [word for word in words if word not in str(raised.value)] == []
