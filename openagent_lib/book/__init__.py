"""What the chapters display. book/tables_and_figures.md documents these names.

They are imported on first use, so that `build` and `mathml` load without IPython or matplotlib.
"""

from importlib import import_module
from typing import Any

_NAMES = {
    "page": "as_table check check_numbers check_parameters framed listed say",
    "sentences": "closed_gain lesson scope",
    "tables": "failure_table lead_table overview paper_table probe_table recovery_table "
    "score_table seed_table with_interval",
    "verdicts": "comparison_tables verdict_table",
    "figures": "in_book_order show_failures show_figure show_paths show_ranking show_shifts "
    "show_training",
    "diagrams": "show_diagram",
    "headline": "show_headline",
    "transcripts": "before_and_after chat columns marked side_by_side transcript what_changed",
}
_MODULES = {name: module for module, names in _NAMES.items() for name in names.split()}
__all__ = list(_MODULES)


def __getattr__(name: str) -> Any:
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
