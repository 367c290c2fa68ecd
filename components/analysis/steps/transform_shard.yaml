name: Transform shard
description: Applies a fitted transform to the files of one shard.
inputs:
- {name: fitted, type: Model}
- {name: shard, type: Dict}
- {name: output_format, type: String}
- {name: treat_as, type: String, default: ''}
- {name: only, type: 'List[String]', default: []}
- {name: without, type: 'List[String]', default: []}
- {name: part, type: String, default: ''}
- {name: all_rows, type: Boolean, default: false}
- {name: pass, type: 'List[String]', default: []}
- {name: float32, type: Boolean, default: false}
outputs:
- {name: data, type: Dataset, description: A folder.}
