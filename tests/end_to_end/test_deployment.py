"""The files under systemd/ and deploy/, as far as they can be checked without installing them."""

import json
import re
import shutil
import subprocess
import sys
import tomllib
from pathlib import Path

import pytest

from slickwatch.settings import Settings, load_settings
from tests.support.service import slickwatch

ROOT = Path(__file__).resolve().parents[2]


def run(program, *arguments):
    if not shutil.which(program):
        pytest.skip(f"needs {program}")
    done = subprocess.run([program, *arguments], capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.parametrize("unit", sorted((ROOT / "systemd").glob("*.service")), ids=lambda unit: unit.name)
def test_a_unit_is_valid_and_hardened(unit, tmp_path):
    # verify wants the program to exist.
    copy = tmp_path / unit.name
    copy.write_text(unit.read_text().replace("/opt/slickwatch/bin", str(Path(sys.executable).parent)))
    run("systemd-analyze", "verify", "--recursive-errors=no", copy)
    run("systemd-analyze", "security", "--offline=true", "--threshold=20", copy)


def test_the_user_entry_is_valid(tmp_path):
    (tmp_path / "etc").mkdir()
    run("systemd-sysusers", "--dry-run", f"--root={tmp_path}", ROOT / "systemd" / "slickwatch.sysusers")


def test_the_example_settings_are_accepted_and_show_the_true_defaults(tmp_path):
    example = ROOT / "deploy" / "slickwatch.toml"
    assert slickwatch("check", example).returncode == 0
    switched_on = re.sub(r"(?m)^# (\w+ = )", r"\1", example.read_text())
    (tmp_path / "slickwatch.toml").write_text(switched_on)
    settings = load_settings({"home": tmp_path}, {})
    for name in tomllib.loads(switched_on):
        assert getattr(Settings, name) in (None, getattr(settings, name)), name
    refusal = slickwatch("check", "--home", tmp_path)
    assert (refusal.returncode, "/data/downlink" in refusal.stderr) == (2, True)


def test_the_alert_rules_name_only_documented_metrics():
    rules, manual = ROOT / "deploy" / "prometheus-rules.yml", (ROOT / "docs" / "deployment.md").read_text()
    source = (ROOT / "daemon" / "slickwatch" / "monitoring" / "metrics.py").read_text()
    for metric in re.findall(r"slickwatch_(\w+)", rules.read_text()):
        assert f"`slickwatch_{metric}`" in manual
        assert f'{metric.removesuffix("_total")}"' in source


_HEALTHY = {
    "up": "1x120",
    "slickwatch_running": "1x120",
    "slickwatch_healthy": "1x120",
    "slickwatch_last_scene_age_seconds": "0+60x120",
    "slickwatch_outcomes_total": "3x120",
    "slickwatch_oldest_queued_seconds": "0x120",
    "slickwatch_disk_free_bytes": "500e9x120",
    "slickwatch_disk_size_bytes": "1000e9x120",
}


@pytest.mark.parametrize(
    ("alert", "changes"),
    [
        (None, {}),
        ("Down", {"up": "1x100 0x20"}),
        ("Down", {"up": "1x100"}),
        ("Down", {"slickwatch_running": "0x120", "slickwatch_healthy": "0x120"}),
        ("Degraded", {"slickwatch_healthy": "1x100 0x20"}),
        (None, {"slickwatch_healthy": "1x115 0x5"}),
        ("RouteFailing", {"slickwatch_route_failing": "0x100 1x20"}),
        (None, {"slickwatch_route_failing": "0x118 1x2"}),
        ("FeedSilent", {"slickwatch_last_scene_age_seconds": "80000+60x120"}),
        ("ScenesFailing", {"slickwatch_outcomes_total": "3x100 4x20"}),
        (None, {"slickwatch_outcomes_total": "3x100 0x20"}),  # a restart
        ("FallingBehind", {"slickwatch_oldest_queued_seconds": "0+60x120"}),
        ("DiskFilling", {"slickwatch_disk_free_bytes": "50e9x120"}),
        ("DiskFilling", {"slickwatch_disk_free_bytes": "500e9-1e9x120"}),
    ],
)
def test_the_alert_rules_fire_on_two_hours_of_made_up_metrics(alert, changes, tmp_path):
    series = [
        {"series": f'{name}{{job="slickwatch"{labels}}}', "values": values}
        for name, values in (_HEALTHY | changes).items()
        for labels in [',outcome="failed"' if "outcomes" in name else ""]
    ]
    firing = {
        "expr": 'count by (alertname) (ALERTS{alertstate="firing"})',
        "eval_time": "2h",
        "exp_samples": [{"labels": f'{{alertname="Slickwatch{alert}"}}', "value": 1}] if alert else [],
    }
    case = {
        "rule_files": [str(ROOT / "deploy" / "prometheus-rules.yml")],
        "tests": [{"interval": "1m", "input_series": series, "promql_expr_test": [firing]}],
    }
    (tmp_path / "case.yml").write_text(json.dumps(case))
    run("promtool", "test", "rules", tmp_path / "case.yml")


def test_the_alert_rules_are_valid():
    run("promtool", "check", "rules", ROOT / "deploy" / "prometheus-rules.yml")
