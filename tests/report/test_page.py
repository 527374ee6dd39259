import json
import os
import re
import shutil
import subprocess

import pytest
from helpers import blank_image


@pytest.fixture
def page(tmp_path, command):
    blank_image(tmp_path / "set/<i>.jpg")
    lines = "10,10,90,10,90,30,10,30,hit\n10,40,90,40,90,50,10,50,<b>$x_$ =1+1\n"
    (tmp_path / "set/<i>.txt").write_text(lines)
    found = [
        {"quad": [[10, 10], [90, 10], [90, 30], [10, 30]], "score": 0.9},
        {"quad": [[0, 0], [5, 0], [5, 5], [0, 5]], "score": 0.6},
        {"quad": [[10, 10], [90, 10], [90, 30], [10, 30]], "score": 0.5},
    ]
    (tmp_path / "a.jsonl").write_text(json.dumps({"image": "<i>.jpg", "detections": found}))
    call = "evaluate", tmp_path / "set", tmp_path / "a.jsonl", "--report", tmp_path / "a.html"
    assert command(*call)[0] == 0
    return tmp_path / "a.html"


def test_the_headline_is_the_result_as_given_and_the_page_stands_alone(page):
    text = page.read_text()
    assert "<b>0.400</b>H-mean" in text and "found by a sweep" in text
    assert "<td>20 to 30<td>1<td>1.00" in text and "<td>10 to 15<td>1<td>0.00" in text
    assert all(link.startswith("data:") for link in re.findall(r'(?:src|href)="([^"]*)', text))
    assert "&lt;b&gt;$x_$ =1+1" in text and "<i>" not in text


@pytest.mark.skipif(not shutil.which("chromium"), reason="needs Chromium")
def test_a_browser_shows_the_pictures_and_users_text_as_text(page, tmp_path):
    probe = """<script>onload = () => document.title = JSON.stringify(
        [document.images[0].naturalWidth, document.querySelector("figcaption").innerText.length,
         document.querySelectorAll("figcaption *, i").length,
         document.querySelectorAll("circle").length]
    )</script>"""
    page.write_text(page.read_text() + probe)
    flags = "headless disable-gpu disable-quic no-first-run disable-background-networking"
    flags += " disable-component-update disable-sync dump-dom" + " no-sandbox" * (os.geteuid() == 0)
    call = [
        "chromium",
        *(f"--{flag}" for flag in flags.split()),
        f"--user-data-dir={tmp_path}/profile",
    ]
    dom = subprocess.run([*call, page.as_uri()], capture_output=True, text=True, timeout=120).stdout
    caption = "<i>.jpg: 1 missed, 2 false. Missed: <b>$x_$ =1+1"
    assert json.loads(re.search("<title>(.*?)</title>", dom)[1]) == [1000, len(caption), 0, 2]
