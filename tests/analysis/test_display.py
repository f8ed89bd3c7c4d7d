from openagent_lib import rollout
from openagent_lib.analysis.notebook import transcript


def test_a_models_text_stays_text(closed, saying):
    (episode,) = rollout(saying("Answer: <script>x</script>"), closed[:1])
    page = transcript(episode).data
    assert ("<script>" in page, "&lt;script&gt;x" in page) == (False, True)
