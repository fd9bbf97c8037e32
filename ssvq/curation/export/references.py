"""The works that the methods text may cite, each under the words that cite it."""

_WORKS = {
    "Smith-Waterman": (
        "Smith TF, Waterman MS (1981). Identification of common molecular subsequences. "
        "J Mol Biol 147:195-197."
    ),
    "Lin et al. 2023": (
        "Lin Z et al. (2023). Evolutionary-scale prediction of atomic-level protein structure "
        "with a language model. Science 379:1123-1130."
    ),
    "Hammer and Villmann 2002": (
        "Hammer B, Villmann T (2002). Generalized relevance learning vector quantization. "
        "Neural Netw 15:1059-1068."
    ),
    "Goldberger et al. 2004": (
        "Goldberger J, Roweis S, Hinton G, Salakhutdinov R (2004). Neighbourhood components "
        "analysis. Advances in Neural Information Processing Systems 17."
    ),
    "Eddy 2011": "Eddy SR (2011). Accelerated profile HMM searches. PLoS Comput Biol 7:e1002195.",
    "Larralde and Zeller 2023": (
        "Larralde M, Zeller G (2023). PyHMMER: a Python library binding to HMMER for efficient "
        "sequence analysis. Bioinformatics 39:btad214."
    ),
    "Schneider and Stephens 1990": (
        "Schneider TD, Stephens RM (1990). Sequence logos: a new way to display consensus "
        "sequences. Nucleic Acids Res 18:6097-6100."
    ),
    "Saitou and Nei 1987": (
        "Saitou N, Nei M (1987). The neighbor-joining method: a new method for reconstructing "
        "phylogenetic trees. Mol Biol Evol 4:406-425."
    ),
    "van der Maaten and Hinton 2008": (
        "van der Maaten L, Hinton G (2008). Visualizing data using t-SNE. "
        "J Mach Learn Res 9:2579-2605."
    ),
}


def cited(text: str) -> list[str]:
    """Return the full reference of each work that a text cites."""
    return [reference for words, reference in _WORKS.items() if words in text]
