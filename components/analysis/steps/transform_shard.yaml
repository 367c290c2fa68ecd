name: Transform shard
description: Applies a fitted transform to the files of one shard.
inputs:
- {name: fitted, type: Model}
- {name: shard, type: Dict}
- {name: output_format, type: String}
- {name: treat_as, type: String, default: ''}
outputs:
- {name: data, type: Dataset, description: A folder.}
