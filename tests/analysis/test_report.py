"""The report, in a real browser."""

import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from openagent_lib import Reply, rollout
from openagent_lib.agents import Reference
from openagent_lib.analysis import episode_table, summarise
from openagent_lib.analysis.report import report_html
from openagent_lib.byo import compare, evaluate
from openagent_lib.evaluation.store import read_episodes
from openagent_lib.files import DATA

BROWSER = shutil.which("chromium") or shutil.which("chromium-browser")
pytestmark = pytest.mark.skipif(not BROWSER, reason="There is no Chromium on PATH.")


@pytest.fixture(params=[1280, 360], ids=["desktop", "phone"])
def page(request):
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=BROWSER)
        page = browser.new_page(viewport={"width": request.param, "height": 800}, offline=True)
        problems = []
        page.on("pageerror", lambda error: problems.append(error))
        page.on("requestfailed", lambda sent: problems.append(sent.url))
        yield page
        assert problems == []


def test_a_number_leads_to_its_episodes_with_the_change_marked(page, tmp_path):
    shifts = ["format_shift", "identity_erasure", "fatal_error"]
    summary = evaluate(agent="memoriser", tasks=12, shifts=shifts, out=tmp_path).set_index("shift")
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator(".glance > div").nth(3)).to_contain_text("not tested")
    assert page.locator("#shifts th").all_inner_texts()[11] in ("identity_erasure", "fatal_error")

    page.locator("#shifts tr", has_text="identity_erasure").get_by_role("button").first.click()
    expect(page.locator("#place")).to_have_text(f"1 of {summary['touched_n']['identity_erasure']}")
    closed, shifted = page.locator("#pair section").all()
    expect(shifted.locator("mark:visible").first).to_contain_text("Tool_")
    beside = closed.bounding_box()["y"] == shifted.bounding_box()["y"]
    assert beside == (page.viewport_size["width"] > 800)
    assert page.evaluate("(d => d.scrollWidth <= d.clientWidth)(document.querySelector('dialog'))")
    page.get_by_role("button", name="Next").click()
    page.get_by_role("button", name="Close").click()

    counted = page.locator("#modes button").first
    counted.click()
    expect(page.locator("#place")).to_have_text(f"1 of {counted.inner_text()}")


def test_a_link_to_a_shift_opens_its_episodes(page, tmp_path):
    evaluate(agent="memoriser", tasks=12, shifts=["fatal_error"], out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri() + "#fatal_error")
    expect(page.locator("#viewing")).to_have_text("fatal_error: unsolvable tasks")
    expect(page.locator("#pair section").last).to_be_visible()


def test_episodes_can_be_filtered_reached_by_number_and_linked_to(page, tmp_path, solved):
    opened(page, tmp_path, [*solved[:3], solved[3] | {"correct": False}])
    page.locator(".glance button").click()
    page.get_by_label("How it went").select_option("Went well")
    expect(page.locator("#place")).to_have_text("1 of 3")
    page.get_by_label("Go to").fill("3")
    page.get_by_label("Go to").press("Enter")
    expect(page.locator("#pair")).to_contain_text(f"{solved[2]['task']}: ")
    page.reload()
    expect(page.locator("#pair")).to_contain_text(f"{solved[2]['task']}: ")
    page.get_by_label("With the text").fill(solved[1]["messages"][1]["content"].upper())
    expect(page.locator("#place")).to_have_text("1 of 1")
    page.emulate_media(color_scheme="dark")
    expect(page.locator("dialog")).to_have_css("background-color", "rgb(22, 24, 27)")


def test_an_episode_stands_beside_the_twin_from_its_own_run(page, tmp_path):
    records = []
    for seed, agent in enumerate(["reference", "memoriser"]):
        summary = evaluate(agent=agent, tasks=12, shifts=["schema_change"], out=tmp_path / agent)
        records += [record | {"seed": seed} for record in read_episodes(tmp_path / agent)]
    (tmp_path / "both.html").write_text(report_html("both", summary, records))
    page.goto((tmp_path / "both.html").as_uri() + "#schema_change")
    expect(page.locator("#pair section > p")).to_contain_text([", seed 1: ", ", seed 1: "])


def opened(page, tmp_path, records):
    summary = summarise(episode_table(iter(records)))
    (tmp_path / "report.html").write_text(report_html("mine", summary, iter(records)))
    page.goto((tmp_path / "report.html").as_uri())


@pytest.fixture
def solved(closed):
    return [episode.record() for episode in rollout(Reference(), closed[:4])]


def test_an_estimate_is_marked_and_opens_no_episodes(page, tmp_path, solved):
    lost = {"shift": "mine", "correct": False, "touched_share": 0.25}
    opened(page, tmp_path, solved + [record | lost for record in solved])
    shifted, closed = (row.locator("td").nth(4) for row in page.locator("#shifts tr").all()[1:])
    expect(shifted).to_have_text("~75estimate")
    assert (shifted.get_by_role("button").count(), closed.get_by_role("button").count()) == (0, 1)
    expect(page.locator("#unjudged")).to_have_count(0)


def test_an_unjudged_step_is_shown_apart_with_its_thoughts(page, tmp_path, solved):
    *history, last = solved[0]["messages"]
    step = solved[0] | {
        "shift": "it's|mine", "outcome": "unjudged", "correct": False, "free_text_differs": True,
        "given": len(history), "messages": [*history, last | {"thoughts": "<i>Hm.</i>"}],
    }  # fmt: skip
    opened(page, tmp_path, [*solved, step])
    expect(page.locator("#modes")).to_have_count(0)
    expect(page.locator("#unjudged button")).to_have_text("1")
    page.locator("#shifts tr", has_text="mine").get_by_role("button").last.click()
    expect(page.locator("#place")).to_have_text("1 of 1")
    expect(page.locator("#pair section").last).to_contain_text("right tool, free text differs")
    expect(page.locator("pre.thoughts")).to_contain_text("<i>Hm.</i>")


def test_a_long_history_is_shortened_and_says_so(page, tmp_path, solved):
    system, *_, last = solved[0]["messages"]
    history = [{"role": "user", "content": f"Message {n}."} for n in range(1000)]
    opened(page, tmp_path, [solved[0] | {"given": 1001, "messages": [system, *history, last]}])
    page.locator(".glance button").click()
    expect(page.locator("#pair")).to_contain_text("Earlier messages of your log: 960.")
    expect(page.locator("pre.user")).to_have_count(40)
    expect(page.locator("pre.user").last).to_contain_text("Message 999.")


def test_a_closed_failure_is_counted_once_and_placed_and_a_weak_spot_gets_advice(page, tmp_path):
    def agent(conversations):
        """Repeats the log, but always asks for standard postage."""
        return [Reply(c.request.remembered.replace("express", "standard")) for c in conversations]

    options = {"shifts": ["format_shift", "identity_erasure"], "out": tmp_path}
    evaluate(agent=agent, dataset=DATA / "examples/support/held-out.jsonl", **options)
    records = read_episodes(tmp_path)
    wrong = sum(r["shift"] == "closed" and "express" in str(r["expected"]) for r in records)
    renamed = sum(record["shift"] == "identity_erasure" for record in records)
    page.goto((tmp_path / "report.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator("#again button")).to_have_text(str(wrong))
    advice = page.locator("#advice li")
    fresh = renamed - wrong
    expect(advice).to_contain_text([f"identity_erasure: {fresh} of {fresh} failed", "closed"])
    expect(advice.first).to_contain_text("Tier 1: perception")
    page.locator("#places tr", has_text="get_postage: speed").get_by_role("button").first.click()
    expect(page.locator("#place")).to_have_text(f"1 of {wrong}")


def test_a_comparison_opens_the_episodes_that_changed(page, tmp_path):
    for agent in ("reference", "memoriser"):
        evaluate(agent=agent, tasks=6, shifts=["format_shift"], out=tmp_path / agent)
    compare(tmp_path / "reference", tmp_path / "memoriser", out=tmp_path)
    page.goto((tmp_path / "compare.html").as_uri())
    assert page.evaluate("document.documentElement.scrollWidth <= innerWidth")
    expect(page.locator(".fell")).to_contain_text("-100")
    page.locator("#shifts button").click()
    expect(page.locator("#place")).to_have_text("1 of 6")
    expect(page.locator("#pair h3")).to_have_text(["✓ Before", "✗ After"])


def test_a_models_text_stays_text(page, tmp_path):
    text = "</script><img src=x><b>bold</b>"

    def agent(conversations):
        return [Reply(f"Answer: {text}", note=text)] * len(conversations)

    agent.__name__ = text
    evaluate(agent=agent, tasks=1, shifts=[], out=tmp_path)
    page.goto((tmp_path / "report.html").as_uri())
    page.locator(".glance button").click()
    for part in ("h1", ".notes", "pre.agent"):
        expect(page.locator(part)).to_contain_text(text)
    assert page.locator("img").count() == 0
