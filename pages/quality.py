"""Quality: how far the work has come, and how far to trust it."""

import streamlit as st

from ssvq.ui import quality
from ssvq.ui.loading.settings import language_offer
from ssvq.ui.quality import audits
from ssvq.ui.review.doubts import doubts as show_doubts
from ssvq.ui.shell import frame

PURPOSE = "Here you see how good the predictions are, and when to stop."

project, view = frame.begin(PURPOSE)
frame.need_classes(view, PURPOSE)
quality.advice(project, view)
language_offer(project, view)
progress, error_rate, doubts, accept = st.tabs(
    ["Progress", "Error rate", "Doubts", "Accept in bulk"], key="part", bind="query-params"
)
if progress.open:
    with progress:
        quality.progress(project, view)
elif error_rate.open:
    with error_rate:
        audits.error_rate(project, view)
elif doubts.open:
    with doubts:
        show_doubts(view)
else:
    with accept:
        quality.accept(project, view)
