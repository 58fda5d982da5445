"""Pages that work offline: one for each run, and an index for a batch."""

from overfit.report.page.pages import render_excerpt, render_index, render_page

__all__ = ["render_excerpt", "render_index", "render_page"]
