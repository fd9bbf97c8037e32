"""The app's entry point: `streamlit run app.py`."""

import streamlit as st

from ssvq.core import SsvqError
from ssvq.ui.shell import server, session
from ssvq.ui.widgets import text

MENUS = {
    "": ("Load", "Groups", "Label"),
    "Explore": ("Exemplars", "Map", "Classes", "Residues"),
    "Check": ("Quality", "Review", "History"),
    "Use": ("Annotate", "Export"),
}
"""The pages, by menu. Those of the first stand in the bar itself."""


def main() -> None:
    """Show the page that the address names."""
    st.set_page_config(layout="wide")
    pages = {
        menu: [st.Page(f"pages/{name.lower()}.py", title=name) for name in names]
        for menu, names in MENUS.items()
    }
    page = st.navigation(pages, position="top")
    session.arrive(page.title)
    try:
        page.run()
    except SsvqError as error:
        st.error(text.problem(error))


# With a function as its script, a direct link to a page cannot skip the navigation.
app = st.App(main, routes=server.routes(), middleware=server.middleware(), lifespan=server.lifespan)
