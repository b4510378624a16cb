"""Files, models and outputs, on local disks or in object stores."""
