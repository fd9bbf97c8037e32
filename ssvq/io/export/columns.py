"""The names of the export's own columns, in order. Imported columns follow them."""

HIT_COLUMNS = (
    "nearest_labelled",
    "nearest_identity",
    "nearest_coverage",
    "nearest_hit_coverage",
    "nearest_evalue",
)

EXPORT_COLUMNS = (
    "id",
    "label",
    "source",
    "predicted_label",
    "confidence",
    "credibility",
    "prediction_set",
    "in_set_b",
    "probability",
    "no_call_reason",
    "second_label",
    "hint",
    "description",
    *HIT_COLUMNS,
    "curator",
    "time",
    "note",
    "status",
)
