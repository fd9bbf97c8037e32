"""Make the labelled sets on which no constant was fitted.

python -m benchmarks.aside DATA_FOLDER OUT_FOLDER [--rrna rRNA16S.gold.fasta]

The 16S genes are in Debian's `microbiomeutil-data`.
"""

import argparse
from pathlib import Path

import pandas as pd
from Bio import SeqIO

from ssvq.io import ReadOptions, read_records

VAGUE = "uncharacteri|putative|predicted|hypothetical|fragment|^protein$"


def write(folder, table, first, last):
    """Write the records of the `first` to `last` commonest classes as a set."""
    classes = table["label"].value_counts().index[first:last]
    table = table[table["label"].isin(classes)]
    folder.mkdir(parents=True, exist_ok=True)
    entries = (f">{row.id}\n{row.sequence}\n" for row in table.itertuples())
    (folder / "seqs.fasta").write_text("".join(entries))
    table[["id", "label"]].to_csv(folder / "labels.csv", index=False)
    print(f"{folder.name}: {len(table):,} records in {len(classes)} classes")


def as_table(records, labels):
    rows = [(r.id, r.sequence, labels.get(r.id)) for r in records.items]
    return pd.DataFrame(rows, columns=["id", "sequence", "label"]).dropna()


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("out", type=Path)
    parser.add_argument("--rrna", type=Path)
    options = parser.parse_args()

    files = list((options.folder / "scale").glob("uniprot_20k*"))
    loaded = read_records(files, ReadOptions(label_field="name"))
    names = as_table(loaded.records, {given.id: given.label for given in loaded.labels})
    names = names[~names["label"].str.contains(VAGUE, case=False)]
    write(options.out / "common_names", names, 0, 40)
    write(options.out / "rare_names", names, 40, 190)

    labels = pd.read_csv(options.folder / "cath20/labels.csv", index_col="id", dtype=str)["label"]
    domains = as_table(read_records(options.folder / "cath20/seqs.fasta").records, labels)
    write(options.out / "cath_superfamilies", domains, 0, 30)

    if options.rrna:
        genes = [
            (gene.id, str(gene.seq), gene.description.rpartition(";")[2].strip())
            for gene in SeqIO.parse(options.rrna, "fasta")
        ]
        write(options.out / "genera_16s", pd.DataFrame(genes, columns=names.columns), 0, 40)


if __name__ == "__main__":
    main()
