name: List shards
description: Finds CSV or Parquet files, and groups them for the tasks that read them.
inputs:
- {name: locations, type: 'List[String]', description: 'Files, folders or patterns, as absolute paths or URIs.'}
- {name: format, type: String, default: '', description: 'csv, tsv or parquet. By default what each file''s content and name tell.'}
- {name: separator, type: String, default: '', description: By default the file shows it.}
- {name: decimal_mark, type: String, default: '', description: By default the file shows it.}
- {name: encoding, type: String, default: UTF-8}
- {name: skip_rows, type: Integer, optional: true, description: The number of lines above the header. By default the file shows it.}
- {name: nulls, type: 'List[String]', optional: true, description: 'The cells that mean null, in place of NA, NULL and the like.'}
- {name: quote, type: String, default: '', description: 'What may enclose a cell, or none. By default a double quote.'}
- {name: escape, type: String, default: '', description: What makes the next character text.}
- {name: missing_as_null, type: Boolean, default: false, description: Whether a column that a file lacks is null.}
- {name: max_shards, type: Integer, default: 200, description: 'With more files than this, neighbours share a shard.'}
outputs:
- {name: shards, type: 'List[Dict]'}
