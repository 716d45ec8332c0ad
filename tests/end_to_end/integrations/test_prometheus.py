import json
import re
import subprocess
from pathlib import Path
from urllib.parse import urlencode
from urllib.request import ProxyHandler, build_opener

from harness import ROOT, Cubeprobe, Json
from made_up import NASTY, save, save_baseline, save_fleet, varied, with_nasty_text
from servers import eventually, free_port, running


def query(port: int, expression: str) -> list[Json]:
    address = f"http://127.0.0.1:{port}/api/v1/query?{urlencode({'query': expression})}"
    with build_opener(ProxyHandler({})).open(address) as response:
        return list(json.load(response)["data"]["result"])


def test_the_alerts_fire_when_they_should() -> None:
    tests = Path(__file__).with_name("alerts_test.yml")
    subprocess.run(["promtool", "test", "rules", tests], check=True)


def test_metrics_reach_the_dashboard(cubeprobe: Cubeprobe, full_report: Json) -> None:
    home = cubeprobe.home
    baseline = save_baseline(home / "b.json", full_report)
    slower = save(home / "slower.json", varied(full_report, 0.5) | {"host": "slow"})
    cubeprobe.run("compare", "--baseline", baseline, "--candidate", slower,
                  "--output", "check.prom", status=1)
    nasty = with_nasty_text(full_report)
    twins: list[Json] = [varied(full_report, run=run) | {"host": "twin"} for run in (2, 1)]
    twins[0]["devices"][0]["pages"]["huge_share"] = 0
    files = [save(home / f"{at}.json", each) for at, each in enumerate([nasty, *twins])]
    cubeprobe.run("report", *files, "--output", "sweeps.prom")
    # The same host's sweep lies beside its check.
    cubeprobe.run("report", slower, "--output", "slow.prom")
    save_fleet(home / "fleet", full_report, 8)
    saving_power = varied(full_report, 0.5)
    saving_power["host"] = "n0"
    saving_power["devices"][0]["governor"] = "powersave"
    saving_power["devices"][0]["platform"]["frequency_scaling"]["driver"] = "acpi-cpufreq"
    save(home / "fleet/n0.json", saving_power)
    cubeprobe.run("fleet", "report", "fleet", "--output", "fleet.prom", status=1)
    for file in ("check.prom", "sweeps.prom", "fleet.prom"):
        metrics = (home / file).read_bytes()
        subprocess.run(["promtool", "check", "metrics"], input=metrics, check=True)

    exporter, port = free_port(), free_port()
    scrape = {"job_name": "node", "static_configs": [{"targets": [f"127.0.0.1:{exporter}"]}]}
    config = save(home / "prometheus.yml", {
        "global": {"scrape_interval": "200ms"},
        "rule_files": [str(ROOT / "configs" / "prometheus" / "alerts.yml")],
        "scrape_configs": [scrape],
    })
    with running(
        "prometheus-node-exporter", f"--web.listen-address=127.0.0.1:{exporter}",
        "--collector.disable-defaults", "--collector.textfile",
        f"--collector.textfile.directory={home}",
    ), running(
        "prometheus", f"--web.listen-address=127.0.0.1:{port}", f"--config.file={config}",
        f"--storage.tsdb.path={home / 'data'}",
    ):
        assert eventually(lambda: query(port, "node_textfile_scrape_error"))[0]["value"][1] == "0"
        reads = query(port, 'cubeprobe_bandwidth_bytes_per_second{id="cpu/bandwidth/read"}')
        rates = {each["metric"]["host"]: float(each["value"][1]) for each in reads}
        legal = NASTY.replace("\x1b", "\ufffd")
        assert rates.keys() == {"slow", "twin", legal}
        assert rates["twin"] == twins[0]["results"][0]["value"]
        labels = query(port, 'cubeprobe_run_info{label_rack!=""}')[0]["metric"]
        assert [labels["label_" + key] for key in ("rack", "a_b", "a_b_")] == [legal, "1", "2"]

        dashboard = json.loads((ROOT / "configs" / "grafana" / "dashboard.json").read_text())
        panels = {
            panel["title"]: query(port, target["expr"].replace("$host", ".*"))
            for panel in dashboard["panels"]
            for target in panel["targets"]
        }
        assert all(panels.values()), [title for title, series in panels.items() if not series]
        assert [panels[title][0]["value"][1] for title in ("Hosts that pass", "Regressions")] == [
            "0", "1"
        ]
        hosts = dashboard["templating"]["list"][1]["query"]
        selector = hosts.removeprefix("label_values(").removesuffix(", host)")
        assert {each["metric"]["host"] for each in query(port, selector)} == rates.keys()

        # The rules' own tests make their series up, so these show that the names are the product's.
        rules = (ROOT / "configs" / "prometheus" / "alerts.yml").read_text()
        for name in set(re.findall(r"cubeprobe_\w+", rules)):
            assert query(port, name), name
