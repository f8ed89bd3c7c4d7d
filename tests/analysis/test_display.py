from openagent_lib import rollout
from openagent_lib.analysis import episode_table, summarise
from openagent_lib.analysis.notebook import transcript
from openagent_lib.analysis.report import report_html


def test_a_models_text_stays_text(closed, saying):
    (episode,) = rollout(saying("Answer: <script>x</script>"), closed[:1])
    report = report_html("<script>", summarise(episode_table([episode])), [episode.record()])
    for page in (report, transcript(episode).data):
        assert "<script>" not in page
        assert "&lt;script&gt;x" in page
