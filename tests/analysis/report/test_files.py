import re

import numpy as np

from analysis.report.files import result_files
from analysis.report.methods import Facts
from analysis.votes.results import analyse
from analysis.votes.simulation import Design, World, simulate

HOSTILE = r"=<script>$\input{x}_%&"


def files_of(share, name="A"):
    rng = np.random.default_rng(0)
    answers = simulate(World(share), Design(10, 400), rng).answers(rng).replace("A", name)
    return dict(result_files(analyse(answers), Facts("Study", {"choice": "Which?"})))


def test_the_report_leads_with_the_finding_and_needs_no_other_file():
    files = files_of(0.7)
    report = files["report.html"].decode()
    assert re.search(r'class="finding">People prefer A to B, with \d\d% of votes', report)
    assert "400 pairs of images from 2 models, with 10 runs each" in report
    assert set(re.findall(r'(?:src|href)="(\w+)', report)) == {"data"}
    assert {"figures/majorities.pdf", "figures/majorities.png", "tables/votes.tex"} <= files.keys()
    assert files == files_of(0.7)


def test_equal_models_are_not_decided():
    assert b'class="finding">Not decided between A and B' in files_of(0.5)["report.html"]


def test_a_models_name_stays_text_everywhere():
    files = files_of(0.7, HOSTILE)
    assert b"<script>" not in files["report.html"]
    assert f",'{HOSTILE} vs B,".encode() in files["summary.csv"]
    escaped = r"=\textless{}script\textgreater{}\$\textbackslash{}input\{x\}\_\%\& vs B & "
    assert escaped in files["tables/votes.tex"].decode()
