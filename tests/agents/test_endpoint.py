import json
import re
import socket
import time
from pathlib import Path

import pytest

from openagent_lib import InputError
from openagent_lib.agents import service
from openagent_lib.agents.wire import MISSED_CALL, SHORTENED
from openagent_lib.byo import Domain, evaluate
from openagent_lib.evaluation import store
from openagent_lib.evaluation.verify import Findings, verify

KEY = "sk-test/0123456789"
CASES = Path(__file__).parents[1] / "cases"


def brew(cups: int) -> int:
    """Brew tea, and give the minutes it takes."""
    return 2 * cups


TEA = Domain([brew], {f"How long for {cups} cups?": 2 * cups for cups in (1, 2, 3, 4)})


def completion(content=None, *arguments, name="brew", finish="stop", prompt_tokens=100):
    calls = [{"id": "x", "function": {"name": name, "arguments": each}} for each in arguments]
    choice = {"message": {"content": content, "tool_calls": calls}, "finish_reason": finish}
    return 200, {
        "choices": [choice],
        "usage": {"prompt_tokens": prompt_tokens, "completion_tokens": 7},
    }


def competent(request):
    last = request["messages"][-1]
    if last["role"] == "tool":
        return completion(f"It takes {json.loads(last['content'])['result']} minutes.")
    return completion("One moment.", json.dumps({"cups": int(last["content"].split()[3])}))


@pytest.fixture
def server(start_server, monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", KEY)
    mock = start_server(competent)
    yield mock
    assert set(mock.keys) <= {f"Bearer {KEY}"}


@pytest.fixture
def run(server, tmp_path):
    def closed_row(**changes):
        url = f"http://127.0.0.1:{server.server_port}/v1"
        settings = {"endpoint": url, "model": "m", "domain": TEA, "shifts": [], "out": tmp_path}
        return evaluate(**settings | changes).iloc[0]

    closed_row.out = tmp_path
    return closed_row


def test_native_calls_run(server, run, tmp_path):
    assert run()["accuracy"] == 100
    _, _, said, result = server.requests[-1]["messages"]
    (call,) = said["tool_calls"]
    assert (said["content"], type(call["function"]["arguments"])) == ("One moment.", str)
    assert result.keys() == {"role", "content", "tool_call_id"}
    assert result["tool_call_id"] == call["id"]
    assert store.read_manifest(tmp_path)["tokens"] == {
        "requests": 8,
        "reused": 0,
        "prompt": 800,
        "completion": 56,
    }


def test_a_whole_result_is_asked_for_afresh_and_kept_if_the_model_has_changed(
    server, run, tmp_path
):
    assert (run()["accuracy"], run()["accuracy"], len(server.requests)) == (100, 100, 16)
    assert not (tmp_path / "earlier-1").exists()
    before = (tmp_path / "episodes.jsonl").read_bytes()
    server.respond = lambda request: completion("Answer: 0")
    assert run()["accuracy"] == 0
    assert (tmp_path / "earlier-1/episodes.jsonl").read_bytes() == before


def test_a_stopped_evaluation_sends_only_what_is_missing(server, run, tmp_path):
    server.respond = lambda request: (401, {}) if len(server.requests) > 3 else competent(request)
    with pytest.raises(InputError):
        run(concurrency=1)
    with (tmp_path / ".unfinished/replies.jsonl").open("a") as file:
        file.write('{"format": 1, "requ')
    server.requests, server.respond = [], competent
    assert (run()["accuracy"], len(server.requests)) == (100, 5)
    assert len(list(tmp_path.iterdir())) == 5


def test_a_second_evaluation_in_one_folder_sends_nothing(server, run):
    refusals = []

    def respond(request):
        if len(server.requests) == 1:
            with pytest.raises(InputError, match="Another process"):
                run()
            refusals.append(True)
        return competent(request)

    server.respond = respond
    assert (run()["accuracy"], len(server.requests), refusals) == (100, 8, [True])


def test_several_calls_with_arguments_as_objects_all_run(server, run, tmp_path):
    def respond(request):
        begun = request["messages"][-1]["role"] == "tool"
        return completion("Answer: 2") if begun else completion(None, {"cups": 1}, {"cups": 9})

    server.respond = respond
    run()
    results = [m["content"] for m in store.read_episodes(tmp_path)[0]["messages"][3:5]]
    assert results == ['{"result": 2}', '{"result": 18}']


@pytest.mark.parametrize(
    ("response", "outcome"),
    [
        (completion(None, '{"cups": ', finish="tool_calls"), "malformed"),
        (completion("I cannot answer", finish="length"), "cut_off"),
        (completion(""), "malformed"),
        (completion("<think>Answer: 2</think> Refuse: no"), "refused"),
        (completion(None, finish="content_filter"), "not_run"),
    ],
)
def test_a_broken_reply_ends_its_episode_for_the_right_reason(
    server, run, tmp_path, response, outcome
):
    server.respond = lambda request: response
    run(domain=None, tasks=2)
    assert [record["outcome"] for record in store.read_episodes(tmp_path)] == [outcome] * 2
    assert (len(server.requests), verify(tmp_path)) == (2, Findings(2))


def test_a_service_failure_is_retried_never_scored_and_made_up_later(server, run, tmp_path):
    times = []

    def respond(request):
        if "3 cups" not in request["messages"][1]["content"]:
            return competent(request)
        times.append(time.monotonic())
        return 429, {"error": {"message": f"Slow down, {KEY}"}}, ("Retry-After", "1")

    server.respond = respond
    row = run()
    assert (row["n"], row["not_run"], row["accuracy"]) == (4, 1, 100)
    assert len(times) == 1 + service.RETRIES
    assert times[1] - times[0] >= 1
    assert "Slow down, [key]" in (tmp_path / "report.html").read_text()
    assert not [path for path in tmp_path.iterdir() if KEY in path.read_text()]
    server.requests, server.respond = [], competent
    assert (run()["not_run"], len(server.requests)) == (0, 2)


def test_a_busy_server_is_waited_for_from_the_first_request(server, run):
    times = []

    def respond(request):
        times.append(time.monotonic())
        return competent(request) if times[1:] else (429, {}, ("Retry-After", "2"))

    server.respond = respond
    assert (run()["accuracy"], times[1] - times[0] >= 2) == (100, True)


def test_a_timeout_is_not_the_models_fault(server, run, monkeypatch):
    monkeypatch.setattr(service, "RETRIES", 0)

    def respond(request):
        time.sleep(3 * ("4 cups" in request["messages"][1]["content"]))
        return competent(request)

    server.respond = respond
    assert tuple(run(timeout=2)[["not_run", "accuracy"]]) == (1, 100)


def test_concurrency_is_bounded(server, run):
    active, peaks = [], []

    def respond(request):
        active.append(1)
        time.sleep(0.05)
        peaks.append(len(active))
        active.pop()
        return competent(request)

    server.respond = respond
    run(concurrency=2)
    assert max(peaks) <= 2


@pytest.mark.parametrize(
    ("status", "cause", "requests"),
    [
        (401, "OPENAI_API_KEY", 1),
        (403, "OPENAI_API_KEY", 3),
        (404, "--model", 1),
        (400, "--jinja", 3),
        (200, "not answer with a chat", 1),
    ],
)
def test_a_wrong_setting_stops_the_command_at_once(server, run, status, cause, requests):
    server.respond = lambda request: (status, {"detail": f"No: {KEY}"})
    with pytest.raises(InputError, match=cause) as raised:
        run()
    assert (len(server.requests), KEY in str(raised.value)) == (requests, False)


def test_a_server_that_only_fails_is_soon_left_alone(server, run, tmp_path, monkeypatch):
    monkeypatch.setattr(service, "RETRIES", 0)
    server.respond = lambda request: (500, {})
    assert (run(domain=None, concurrency=1)["not_run"], len(server.requests)) == (40, 8)
    assert all("--model" in note for note in store.read_manifest(tmp_path)["notes"][:2])


def test_a_wrong_address_is_named(run):
    with socket.socket() as silent:
        silent.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match="no answer from"):
            run(endpoint=f"http://127.0.0.1:{silent.getsockname()[1]}/v1")
    for url, cause in (("localhost:8000", "such as"), ("http://me:pw@localhost/v1", "no key")):
        with pytest.raises(InputError, match=cause):
            run(endpoint=url)


def test_a_reasoning_model_gets_the_options_it_accepts(server, run):
    complaints = {
        "max_tokens": "'max_tokens' is not supported. Use 'max_completion_tokens'.",
        "temperature": "'temperature' does not support 0.",
    }

    def respond(request):
        refusals = (
            (400, {"error": {"message": complaints[k]}}) for k in complaints if k in request
        )
        return next(refusals, None) or competent(request)

    server.respond = respond
    assert (run()["accuracy"], server.requests[-1]["max_completion_tokens"]) == (100, 2048)


@pytest.mark.parametrize(("counted", "flagged"), [(2048, True), (6000, False)])
def test_a_shortened_prompt_is_flagged(server, run, tmp_path, counted, flagged):
    server.respond = lambda request: completion("Answer: 2", prompt_tokens=counted)
    run(domain=Domain([brew], {"tea " * 6000: 2}))
    assert (SHORTENED in (tmp_path / "episodes.jsonl").read_text()) is flagged
    assert (SHORTENED in "".join(store.read_manifest(tmp_path)["notes"])) is flagged


def test_a_dotted_name_travels_under_a_legal_one(server, run, tmp_path):
    call = {"function": {"name": "tea.brew", "arguments": "{}"}}
    turns = [{"role": "user", "content": "Tea?"}, {"role": "assistant", "tool_calls": [call]}]
    (tmp_path / "in.json").write_text(
        json.dumps({"messages": turns, "tools": [{"name": "tea.brew"}]})
    )
    server.respond = lambda request: completion(None, "{}", name="tea_brew")
    assert run(domain=None, dataset=tmp_path / "in.json")["accuracy"] == 100
    (request,) = server.requests
    assert (request["tools"][0]["function"]["name"], request["messages"]) == ("tea_brew", turns[:1])


def replaying(name):
    """The case's first response, once."""
    first, *_ = json.loads((CASES / f"replies/{name}.json").read_text())
    return first["status"], first["body"]


def get_stock(item: str) -> int:
    """Count the boxes of an item."""
    return {"tea": 4, "coal": 9}[item]


STOCK = Domain([get_stock], {"How much tea is left?": 4})


@pytest.mark.parametrize(
    "case",
    [
        "gemini_thought_signature",
        "deepseek_reasoning_content",
        "mistral_nine_character_ids",
        "think_without_opening_tag",
        "stray_tag_beside_valid_call",
    ],
)
def test_the_servers_message_is_the_truth_and_goes_back_as_it_came(server, run, case):
    first = replaying(case)
    server.respond = lambda request: completion("4") if server.requests[1:] else first
    assert run(domain=STOCK)["accuracy"] == 100
    assert server.requests[1]["messages"][2:] == [
        first[1]["choices"][0]["message"],
        {"role": "tool", "content": '{"result": 4}', "tool_call_id": "Zx81Qw7Rt"},
    ]


@pytest.mark.parametrize(
    ("complaint", "accepts"),
    [
        ("bad id", lambda turn: re.fullmatch("[A-Za-z0-9]{9}", turn["tool_calls"][0]["id"])),
        ("no thought_signature", lambda turn: "extra_content" in turn["tool_calls"][0]),
        ("no reasoning_content", lambda turn: turn.get("reasoning_content")),
    ],
)
def test_calls_that_we_put_in_the_history_suit_the_server(server, run, complaint, accepts):
    def respond(request):
        turns = [message for message in request["messages"] if "tool_calls" in message]
        return completion("No.") if all(map(accepts, turns)) else (400, {"error": complaint})

    server.respond = respond
    run(domain=None, dataset=CASES / "support/one_status.jsonl", shifts=["fatal_error"])
    assert store.read_manifest(run.out)["tokens"]["requests"] == 2


def test_an_option_that_is_rejected_by_name_is_left_out_and_fields_can_be_added(server, run):
    rejection = replaying("temperature_rejected")
    server.respond = lambda request: rejection if "temperature" in request else competent(request)
    assert run(extra_body={"seed": 1, "max_tokens": None, "api_key": "hush"})["accuracy"] == 100
    assert len(server.requests) == 9
    assert server.requests[-1].keys() == {"model", "messages", "tools", "seed", "api_key"}
    manifest = store.read_manifest(run.out)
    assert "rejects a temperature" in manifest["notes"][0]
    assert manifest["extra_body"] == {"seed": 1, "max_tokens": None, "api_key": "[key]"}


def test_an_option_stays_where_leaving_it_out_did_not_help(server, run):
    def respond(request):
        is_bad = "2 cups" in request["messages"][1]["content"]
        return (400, {"error": "no temperature here"}) if is_bad else competent(request)

    server.respond = respond
    assert (run(concurrency=1)["not_run"], server.requests[-1]["temperature"]) == (1, 0)


@pytest.mark.parametrize("cups", [1, 3])
@pytest.mark.parametrize(
    "rejection",
    [
        replaying("filter_400_on_first_request"),
        (403, {"error": {"message": "Your input was flagged."}}),
        (400, {"error": {"message": "We would rather not."}}),
    ],
)
def test_a_filtered_request_costs_its_episode_alone(server, run, cups, rejection):
    def respond(request):
        is_filtered = f"{cups} cups" in request["messages"][1]["content"]
        return rejection if is_filtered else competent(request)

    server.respond = respond
    assert tuple(run()[["not_run", "accuracy"]]) == (1, 100)


def test_an_error_under_status_200_is_that_error(server, run):
    first = replaying("error_in_http_200")
    server.respond = lambda request: competent(request) if server.requests[1:] else first
    assert tuple(run()[["not_run", "accuracy"]]) == (0, 100)


@pytest.mark.parametrize(
    ("case", "note"),
    [("model_parse_error_as_500", "could not parse"), ("call_left_in_content", MISSED_CALL)],
)
def test_a_call_that_the_server_could_not_read_is_malformed_and_named(server, run, case, note):
    server.respond = lambda request: replaying(case)
    assert tuple(run(domain=STOCK)[["not_run", "accuracy", "ter"]]) == (0, 0, 100)
    assert note in store.read_manifest(run.out)["notes"][0]
    assert len(server.requests) == 1


def test_a_plain_error_is_shown_without_its_escape_codes(server, run):
    server.respond = lambda request: (404, b"\x1b[31mno such route\x1b[0m\x07")
    with pytest.raises(InputError, match=r"answered 404: no such route\. "):
        run()


@pytest.mark.parametrize("spelling", [KEY.replace("/", r"\/"), KEY.replace("-", r"\u002D")])
def test_an_escaped_key_reaches_no_file(server, run, spelling):
    body = json.dumps(completion("I got ECHO")[1]).replace("ECHO", spelling).encode()
    server.respond = lambda request: (200, body)
    run()
    assert store.read_episodes(run.out)[0]["answer"] == "I got [key]"
    assert not [path for path in run.out.iterdir() if "0123456789" in path.read_text()]


def test_a_name_in_another_script_still_says_something(server, run):
    server.respond = lambda request: completion(None, {"item": "茶"}, name="ChaKuCun")
    assert run(domain=None, dataset=CASES / "files/chinese_tool_names.jsonl")["accuracy"] == 100
    tools = [tool["function"] for tool in server.requests[0]["tools"]]
    assert [tool["name"] for tool in tools] == ["ChaKuCun", "XiaDingDan"]
    assert tools[0]["description"] == "查库存: 查询库存"


def test_a_text_protocol_sends_no_tools_field(server, run):
    server.respond = lambda request: completion("Answer: 2")
    assert run(protocol="compact")["accuracy"] == 25
    assert "tools" not in server.requests[0]
    assert "brew(cups)" in server.requests[0]["messages"][0]["content"]
