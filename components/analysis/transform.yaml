name: Transform data
description: Applies a fitted transform to CSV or Parquet files.
inputs:
- {name: fitted, type: Model}
- {name: data, type: Dataset, description: A file or a folder of files.}
- {name: format, type: String, default: '', description: 'csv, tsv or parquet. By default the artifact''s metadata "format", or else the end of each file''s name.'}
- {name: separator, type: String, default: '', description: By default the file shows it.}
- {name: decimal_mark, type: String, default: '', description: By default the file shows it.}
- {name: encoding, type: String, default: UTF-8}
- {name: skip_rows, type: Integer, optional: true, description: The number of lines above the header. By default the file shows it.}
- {name: nulls, type: 'List[String]', optional: true, description: 'The cells that mean null, in place of NA, NULL and the like.'}
- {name: quote, type: String, default: '', description: 'What may enclose a cell, or none. By default a double quote.'}
- {name: escape, type: String, default: '', description: What makes the next character text.}
- {name: output_format, type: String, default: parquet, description: 'csv, tsv or parquet.'}
outputs:
- {name: data, type: Dataset, description: 'A file for a file, and a folder for a folder.'}
- {name: rows, type: Integer}
