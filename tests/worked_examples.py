"""Published hard-margin problems with known answers. `degree` is that of the kernel (u·v + 1)^degree; None is linear.

`w` is None under a kernel, and `alpha` is None where it is not unique. Rows count from 0.
"""

from types import SimpleNamespace

import numpy as np


def example(name, source, **numbers):
    arrays = {key: np.array(value, dtype=float) for key, value in numbers.items() if isinstance(value, list)}
    return SimpleNamespace(name=name, source=source, **numbers | arrays)


# fmt: off
EXAMPLES = [
    example(
        "lfd_toy_4pt",
        "Abu-Mostafa et al., Learning From Data e-ch. 8, Example 8.2 / Problem 8.4",
        X=[[0, 0], [2, 2], [2, 0], [3, 0]],
        y=[-1, -1, 1, 1], degree=None,
        w=[1.0, -1.0], b=-1.0, alpha=[0.5, 0.5, 1.0, 0.0],
        margin=0.707106781, objective=1.0, on_margin={0, 1, 2},
        scores=[-1.0, -1.0, 1.0, 2.0],
    ),
    example(
        "lfd_problem_8_2",
        "Learning From Data e-ch. 8, Problem 8.2",
        X=[[0, 0], [0, -1], [-2, 0]],
        y=[-1, -1, 1], degree=None,
        w=[-1.0, 0.0], b=-1.0, alpha=[0.5, 0.0, 0.5],
        margin=1.0, objective=0.5, on_margin={0, 1, 2},
        scores=[-1.0, -1.0, 1.0],
    ),
    example(
        "lfd_final_q12",
        "Caltech CS156 final exam, problem 12",
        X=[[1, 0], [0, 1], [0, -1], [-1, 0], [0, 2], [0, -2], [-2, 0]],
        y=[-1, -1, -1, 1, 1, 1, 1], degree=2,
        w=None, b=-1.666666667, alpha=None,
        margin=0.596039561, objective=1.407407407, on_margin={1, 2, 3, 4, 5},
        scores=[-2.555555556, -1.0, -1.0, 1.0, 1.0, 1.0, 5.444444444],
    ),
    example(
        "haykin_xor",
        "Haykin, Neural Networks and Learning Machines, XOR example",
        X=[[-1, -1], [-1, 1], [1, -1], [1, 1]],
        y=[-1, 1, 1, -1], degree=2,
        w=None, b=0.0, alpha=[0.125, 0.125, 0.125, 0.125],
        margin=1.414213562, objective=0.25, on_margin={0, 1, 2, 3},
        scores=[-1.0, 1.0, 1.0, -1.0],
    ),
    example(
        "zaki_14pt",
        "Zaki & Meira, Data Mining and Machine Learning, Examples 21.2-21.3",
        X=[[3.5, 4.25], [4, 3], [4, 4], [4.5, 1.75], [4.9, 4.5], [5, 4], [5.5, 2.5],
           [5.5, 3.5], [0.5, 1.5], [1, 2.5], [1.25, 0.5], [1.5, 1.5], [2, 2], [2.5, 0.75]],
        y=[1, 1, 1, 1, 1, 1, 1, 1, -1, -1, -1, -1, -1, -1], degree=None,
        w=[0.833333333, 0.333333333], b=-3.333333333, alpha=None,
        margin=1.114172029, objective=0.402777778, on_margin={0, 1, 3, 12, 13},
        scores=[1.0, 1.0, 1.333333333, 1.0, 2.25, 2.166666667, 2.083333333, 2.416666667,
                -2.416666667, -1.666666667, -2.125, -1.583333333, -1.0, -1.0],
    ),
    example(
        "li_hang_3pt",
        "Li Hang, Statistical Learning Methods, Examples 7.1-7.2",
        X=[[3, 3], [4, 3], [1, 1]],
        y=[1, 1, -1], degree=None,
        w=[0.5, 0.5], b=-2.0, alpha=[0.25, 0.0, 0.25],
        margin=1.414213562, objective=0.25, on_margin={0, 2},
        scores=[1.0, 1.5, -1.0],
    ),
    example(
        "li_hang_ex_7_2",
        "Li Hang, Exercise 7.2",
        X=[[1, 2], [2, 3], [3, 3], [2, 1], [3, 2]],
        y=[1, 1, 1, -1, -1], degree=None,
        w=[-1.0, 2.0], b=-2.0, alpha=[0.5, 0.0, 2.0, 0.0, 2.5],
        margin=0.447213595, objective=2.5, on_margin={0, 2, 4},
        scores=[1.0, 2.0, 1.0, -2.0, -1.0],
    ),
    example(
        "manning_3pt",
        "Manning, Raghavan, Schuetze, Introduction to Information Retrieval, section 15.1 example",
        X=[[1, 1], [2, 0], [2, 3]],
        y=[-1, -1, 1], degree=None,
        w=[0.4, 0.8], b=-2.2, alpha=[0.4, 0.0, 0.4],
        margin=1.118033989, objective=0.4, on_margin={0, 2},
        scores=[-1.0, -1.4, 1.0],
    ),
]
# fmt: on
LINEAR = [each for each in EXAMPLES if each.degree is None]
