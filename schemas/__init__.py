"""The one definition of every stored field: `.avsc` files, from which Arrow schemas derive."""

from mishear.schemas.loading import RESULTS, arrow_schema, avro_schema, to_arrow_schema

__all__ = ["RESULTS", "arrow_schema", "avro_schema", "to_arrow_schema"]
