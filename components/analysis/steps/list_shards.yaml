name: List shards
description: Finds CSV or Parquet files, and groups them for the tasks that read them.
inputs:
- {name: locations, type: 'List[String]', description: 'Files or folders, as absolute paths or URIs.'}
- {name: format, type: String, default: '', description: 'csv, tsv or parquet. By default the end of each file''s name.'}
- {name: separator, type: String, default: '', description: 'By default a comma, or a tab for tsv.'}
- {name: decimal_mark, type: String, default: '.'}
- {name: encoding, type: String, default: UTF-8}
- {name: skip_rows, type: Integer, default: 0, description: The number of lines above the header.}
- {name: nulls, type: 'List[String]', optional: true, description: 'The cells that mean null, in place of NA, NULL and the like.'}
- {name: max_shards, type: Integer, default: 200, description: 'With more files than this, neighbours share a shard.'}
outputs:
- {name: shards, type: 'List[Dict]'}
