"""The residues that decide a class: learning them for the model, and showing them."""
