name: Split csv
description: Reads a CSV file and deals its rows into three Parquet files.
inputs:
- {name: csv, type: Dataset, description: Its other columns are the features.}
- {name: label, type: String, description: The column to predict.}
outputs:
- {name: train, type: Dataset, description: 60% of the rows.}
- {name: validation, type: Dataset, description: '20%, for choosing a model.'}
- {name: test, type: Dataset, description: '20%, for judging the chosen one.'}
