"""One colour for each class, the same on every page and in every export."""

from ssvq.store.state import LabelState

# Each is the farthest in CIELAB from those before it, among colours of middling lightness,
# which show on both the light and the dark theme.
PALETTE = """
    #2878c8 #f08020 #30a050 #f02090 #e8b0c0 #18d0e0 #806040 #c8c808 #c070f8 #d00828 #007878 #c0c888
    #985080 #888810 #90b8f8 #f87078 #78d850 #f888d8 #4858d8 #00d8a8 #b020a8 #d89868 #a85008 #487038
    #70a890 #f8b848 #a088b0 #2898c0 #b04848 #9090f8 #60a000 #b87878 #606088 #007800 #989060 #8860b8
    #f85838 #d01858 #b88020 #d86090 #e850c8 #a0b848 #806000 #78c878 #e0b0f8 #00e080 #b82878 #c0a000
""".split()  # noqa: SIM905
SCALE = """
    #481d6f #472d7b #433d84 #3e4a89 #38598c #32658e #2d718e #287d8e #23888e #1f948c
    #1fa088 #25ab82 #34b679 #48c16e #63cb5f #7fd34e #9dd93b #c0df25 #dfe318 #fde725
""".split()  # noqa: SIM905
"""Steps of viridis for numbers, without its darkest end, which a dark theme would hide."""
NO_CLASS = "#8a8f98"


def colour(state: LabelState, label: str) -> str:
    """Return a class's colour; grey for a name that the project does not know."""
    return PALETTE[state.number(label) % len(PALETTE)] if label in state.known else NO_CLASS
