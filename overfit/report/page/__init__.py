"""Pages that work offline: one for each run, an index for a batch, and the live one."""

from overfit.report.page.pages import render_excerpt, render_index, render_live, render_page

__all__ = ["render_excerpt", "render_index", "render_live", "render_page"]
