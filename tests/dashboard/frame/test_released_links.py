"""Links that release 0.1.0 (commit 2cb82e5) wrote for each example and lesson step."""

import json
from pathlib import Path
from urllib.parse import parse_qsl

import pytest

from statscope_dashboard.app import LABS
from statscope_dashboard.frame import link

LINES = Path(__file__).with_name("links_version_1.jsonl").read_text("utf-8").splitlines()


@pytest.mark.parametrize("lab_class", LABS, ids=lambda lab: lab.slug)
def test_a_released_link_restores_every_setting(lab_class):
    records = [json.loads(line) for line in LINES if f"lab={lab_class.slug}&" in line]
    assert records
    for record in records:
        keys = parse_qsl(record["link"][1:], keep_blank_values=True)
        lab = lab_class()
        texts = {key.partition(".")[2]: text for key, text in keys if "." in key}
        assert link.restore_lab(lab, texts) == []
        restored = {name: getattr(lab, name) for name in record["settings"]}
        assert json.loads(json.dumps(restored)) == record["settings"]
