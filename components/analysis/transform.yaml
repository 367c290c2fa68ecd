name: Transform data
description: Applies a fitted transform to CSV or Parquet files.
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
- {name: output_format, type: String, default: parquet, description: 'csv, tsv or parquet.'}
- {name: treat_as, type: String, default: '', description: 'For a target encoding: training if the fit has read these rows, and otherwise new.'}
- {name: only, type: 'List[String]', default: [], description: 'The outputs to give, in this order. By default all.'}
- {name: without, type: 'List[String]', default: [], description: 'The outputs to leave out, such as a label that the data lacks.'}
- {name: part, type: String, default: '', description: The part of the split to give. By default the rows of all parts.}
- {name: all_rows, type: Boolean, default: false, description: Whether to give the rows that the function drops too.}
- {name: pass, type: 'List[String]', default: [], description: 'Columns of the data to copy unchanged, such as ids.'}
- {name: float32, type: Boolean, default: false, description: Whether the outputs become flat columns of float32.}
outputs:
- {name: data, type: Dataset, description: 'A file for a file, and a folder for a folder.'}
- {name: rows, type: Integer}
