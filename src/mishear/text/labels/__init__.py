"""Keep entity spans and BIO tags true to the words when those are misheard."""

from mishear.text.labels.carry import carry_labels, label_faults

__all__ = ["carry_labels", "label_faults"]
