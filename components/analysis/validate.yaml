name: Validate data
description: Compares new data with the data that a transform was fitted on. Faulty data does not fail the task.
inputs:
- {name: fitted, type: Model}
- {name: data, type: Dataset, description: A file or a folder of files.}
- {name: format, type: String, default: '', description: 'csv, tsv or parquet. By default the artifact''s metadata "format", or else what each file''s content and name tell.'}
- {name: separator, type: String, default: '', description: By default the file shows it.}
- {name: decimal_mark, type: String, default: '', description: By default the file shows it.}
- {name: encoding, type: String, default: UTF-8}
- {name: skip_rows, type: Integer, optional: true, description: The number of lines above the header. By default the file shows it.}
- {name: nulls, type: 'List[String]', optional: true, description: 'The cells that mean null, in place of NA, NULL and the like.'}
- {name: quote, type: String, default: '', description: 'What may enclose a cell, or none. By default a double quote.'}
- {name: escape, type: String, default: '', description: What makes the next character text.}
- {name: missing_as_null, type: Boolean, default: false, description: Whether a column that a file lacks is null.}
- {name: ignore, type: 'List[String]', optional: true, description: 'Each is a column, or one fault of it, as in day:drift.'}
- {name: max_null_change, type: Float, optional: true, description: How far the share of nulls may move.}
- {name: max_unknown, type: Float, optional: true, description: The limit for the share of unknown tokens.}
- {name: max_out_of_range, type: Float, optional: true, description: The limit for the share of values outside the range of training.}
- {name: max_drift, type: Float, optional: true, description: The limit for the share of values that have moved.}
- {name: significance, type: Float, optional: true, description: The accepted chance of a false alarm.}
outputs:
- {name: passed, type: Boolean, description: Whether the data has no faults.}
- {name: summary, type: String, description: A line for each fault and one for the whole.}
- {name: page, type: HTML, description: Both distributions of each input.}
- {name: details, type: Artifact, description: The whole result as JSON.}
