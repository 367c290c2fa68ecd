name: Make sample
description: Writes a CSV file of points around three centres.
outputs:
- {name: csv, type: Dataset, description: 'The columns are x, y, colour and label.'}
